# The features that tests are built with: all but faer, which takes minutes to compile and has a step of its own.
features=$(sed -n '/^\[features\]/,/^\[dep/s/^\([a-z][a-z0-9-]*\) = .*/\1/p' Cargo.toml | grep -vx faer | paste -sd,)
