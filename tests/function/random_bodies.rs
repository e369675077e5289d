// Written by generate.py.
cases! {
    (a, b, m, r, c, w, v, k, n, tick)
    case_0 { if n > 1 { m += a; } else { m = (m * v).tanh(); } let a = (a + b) + k; m + a }
    case_1 { let a = (a - b.greater(0.0).select(a, r)) - tick.exp(); m + (a - r).tanh() }
    case_2 { m = (m * a.matmul(w)).tanh(); m + b.relu() }
    case_3 { let z = b * b.max(axis![-1].keep()); m + pass(&z.sigmoid(), tick) }
    case_4 { let x = (b.greater(0.0).select(a, (n as f32)) + 0.5) - c; m + (x - b).abs() }
    case_5 { let y = (a - a).maximum(b) + r; n = (n * 3 + 1) % 4; for _ in 0..2 { m += (y - k); } m + b.greater(0.0).select(y.relu(), r) }
    case_6 { if n > 1 { m += (a - r); } else { v.assign_add(0.25); } let z = a * a.max(axis![-1].keep()); let y = ((z - v) + 0.5) * b; m + (y - y.maximum((r * 2.0))) }
    case_7 { if n == 2 { return a.maximum(r) * r; } let y = a * tick.exp(); m + ((y - c) + a.max(axis![-1].keep())) }
    case_8 { let a = a.relu().maximum(b.greater(0.0).select(a, (r * 2.0))) - (1.0 - k); m + a }
    case_9 { let a = b.sigmoid().tanh() - a.max(axis![-1].keep()); if n == 2 { return a.tanh().matmul(w) * r; } m + (b.tanh() - a.maximum(r)) }
    case_10 { m = (m * b.maximum((n as f32))).tanh(); v.assign_add(0.25); let y = (a - c).maximum(a.matmul(w)) * 0.5; m + (y.relu() + (n as f32)) }
    case_11 { for _ in 0..2 { n = (n * 3 + 1) % 4; } n = (n * 3 + 1) % 4; m + (b.maximum(r) * c) }
    case_12 { let x = pass(&b.sigmoid(), tick) - a.matmul(w); let x = b - c; m + (x.sigmoid() + r) }
    case_13 { let y = ((a * c) * a) * v; for _ in 0..2 { v.assign_add(0.25); } m + ((y * y) * y) }
    case_14 { let z = (pass(&b, tick) - (b - a)) - k; m + ((z * z) + k) }
    case_15 { n = (n * 3 + 1) % 4; m + b.maximum((n as f32)).matmul(w) }
    case_16 { let y = b.relu().relu() + k; if n == 2 { return (a * c) * b; } m + ((b - r) - (1.0 - k)) }
    case_17 { let y = b.maximum(r).relu() - b.maximum(b); if n == 2 { return a + pass(&y, tick); } let z = pass(&(b - v), tick) * b; m + y }
    case_18 { m = (m * r).tanh(); m + (a * b).relu() }
    case_19 { m = (a - 0.5) - b.mean(axis![-1].keep()); let a = (b + v).maximum(b.maximum(b.max(axis![-1].keep()))) + (a - c); m += a; m + (b.greater(0.0).select(b, b) - a) }
    case_20 { let z = ((a - b.max(axis![-1].keep())) + k) - b.matmul(w); let y = z - (1.0 - k); m += z; m + z }
    case_21 { let y = b.relu().maximum(a.max(axis![-1].keep())) - a.matmul(w); m + (b.matmul(w) * (n as f32)) }
    case_22 { let x = (b.matmul(w) + r) - b.tanh(); m + (a.tanh() * k) }
    case_23 { for _ in 0..2 { m += b.matmul(w); } if n > 1 { m = (m * b.maximum(b)).tanh(); } else { m = a.tanh().tanh() + (n as f32); } m + (b + c) }
    case_24 { let a = (a.tanh() * a.sigmoid()) - (a - b); if n == 2 { return b * k; } if n == 2 { return a - a; } m + (a + b).abs() }
    case_25 { if n > 1 { n = (n * 3 + 1) % 4; } else { m = (b.greater(0.0).select(b, b) * tick.exp()) * (b + a); } let a = a - b.matmul(w); m + b }
    case_26 { for _ in 0..2 { m = pass(&b, tick).matmul(w) + (b + a); } m = ((a * 0.5) * b.mean(axis![-1].keep())) - b.relu(); let y = (a * v).maximum((a + c)) + (b - a.mean(axis![-1].keep())); m + pass(&pass(&y, tick), tick) }
    case_27 { let x = b.abs().abs() - a.maximum(tick.exp()); let z = b.maximum(x).matmul(w) - 0.5; let z = (z - a).tanh() + (1.0 - k); m + pass(&a, tick) }
    case_28 { let y = pass(&(b - c), tick) - c; m + b.maximum(a).relu() }
    case_29 { m += a.sigmoid(); let y = ((b * k) - a.mean(axis![-1].keep())) * a.maximum(b); let a = (y.matmul(w) + c) * r; m + ((b - a) * k) }
    case_30 { if n > 1 { n = (n * 3 + 1) % 4; } else { v.assign_add(0.25); } for _ in 0..2 { m = (m * (r * 2.0)).tanh(); } if n > 1 { m = b.sigmoid().matmul(w) * b.abs(); } else { m = (m * 0.5).tanh(); } m + (b.maximum(b) + v) }
    case_31 { let y = (a + pass(&a, tick)) + a; m + (a * r).sigmoid() }
    case_32 { if n == 2 { return a - r; } m + b }
    case_33 { n = (n * 3 + 1) % 4; if n > 1 { m += (a + r); } else { m = (m * (r * 2.0)).tanh(); } for _ in 0..2 { v.assign_add(0.25); } m + (b * a).matmul(w) }
    case_34 { let x = a + b.maximum(a); let y = ((a + 0.5) * (x * v)) - v; let y = (b.maximum(a) - r) * c; m + (a * y).maximum(b.maximum(k)) }
    case_35 { let x = b + k; let z = ((b * a) - 0.5) + v; let x = b.greater(0.0).select(x, k).relu() * k; m + (b * z).abs() }
    case_36 { v.assign_add(0.25); for _ in 0..2 { m += (a - b); } m + (b.sigmoid() * c) }
    case_37 { let x = ((a * a) * (n as f32)) - a.matmul(w); let z = pass(&(b * x.max(axis![-1].keep())), tick) + x.max(axis![-1].keep()); m = (m * x.tanh()).tanh(); m + (a * b).tanh() }
    case_38 { let y = (b * tick.exp()) * (b * b); if n == 2 { return b + (1.0 - k); } m += y.relu(); m + y }
    case_39 { let z = a - b; m + ((z + r) - r) }
    case_40 { let x = pass(&a.relu(), tick) - v; let z = (a * (x - k)) + (a - b); m + x.abs().sigmoid() }
    case_41 { let x = ((b * 0.5) + (b + b)) + 0.5; m = (x.matmul(w) + k) * tick.exp(); m + (a.abs() - r) }
    case_42 { v.assign_add(0.25); let x = (a - k).abs() + pass(&b, tick); let z = ((x + a) - (b - (n as f32))) + c; m + ((b * z) - (x + r)) }
    case_43 { let x = ((a - b.max(axis![-1].keep())) * pass(&b, tick)) - r; m + x.maximum(b) }
    case_44 { let a = (b + c) + b.max(axis![-1].keep()); let y = ((b - a) * k) + (b - v); m + a.tanh().sigmoid() }
    case_45 { let y = b.tanh().tanh() - (a * k); let z = ((b + a) - k) + tick.exp(); m + y.maximum(y.max(axis![-1].keep())).relu() }
    case_46 { let a = ((a * b.max(axis![-1].keep())) * (b * r)) - b.greater(0.0).select(b, a); m + b.greater(0.0).select(b, 0.5).abs() }
    case_47 { v.assign_add(0.25); if n == 2 { return b * (a + a); } m + a }
    case_48 { let y = pass(&pass(&a, tick), tick) * a.sigmoid(); let z = b.greater(0.0).select((a + r), c) + 0.5; if n == 2 { return (b - r) * (z + 0.5); } m + y.maximum(b.max(axis![-1].keep())).relu() }
    case_49 { let y = (a.tanh() * v) * 0.5; m + ((b + c) + (r * 2.0)) }
    case_50 { for _ in 0..2 { n = (n * 3 + 1) % 4; } if n > 1 { n = (n * 3 + 1) % 4; } else { v.assign_add(0.25); } m + b.greater(0.0).select(a.maximum(0.5), k) }
    case_51 { for _ in 0..2 { m = (b - b.mean(axis![-1].keep())).abs() - a.maximum(k); } m + (a + a).matmul(w) }
    case_52 { m = (b.greater(0.0).select(b, c) + (b - b)) - r; for _ in 0..2 { m += b.greater(0.0).select(a, a); } m + pass(&a, tick).relu() }
    case_53 { for _ in 0..2 { m += b.maximum(a.mean(axis![-1].keep())); } let y = b - (1.0 - k); if n > 1 { m = (m * c).tanh(); } else { m = (m * v).tanh(); } m + (b - c).abs() }
    case_54 { let a = (a - v).relu() * v; m + (pass(&b, tick) - b.max(axis![-1].keep())) }
    case_55 { if n == 2 { return (a * r).abs() * (b - b.mean(axis![-1].keep())); } m + ((b + a) * (1.0 - k)) }
    case_56 { m = (m * (a + c)).tanh(); for _ in 0..2 { n = (n * 3 + 1) % 4; } let y = a + v; m + b }
    case_57 { let a = (b.abs() - (a * b)) + (b * a); m + pass(&b.relu(), tick) }
    case_58 { m = (m * a).tanh(); let a = ((a + (1.0 - k)) + b.tanh()) - b.mean(axis![-1].keep()); m = (m * v).tanh(); m + a }
    case_59 { m = (m * a.tanh()).tanh(); m + (pass(&b, tick) - 0.5) }
    case_60 { let y = b.tanh().tanh() * a.sigmoid(); m = ((y * y) + y) + c; m + b.greater(0.0).select((a * y), b) }
    case_61 { m = (m * r).tanh(); let z = b.sigmoid().abs() * c; m + z.abs().maximum((r * 2.0)) }
    case_62 { n = (n * 3 + 1) % 4; let x = ((a - a) * a.relu()) + c; let a = b.greater(0.0).select(a, 0.5).matmul(w) + v; m + b.greater(0.0).select(a, r).sigmoid() }
    case_63 { let y = (b.tanh() + b.tanh()) + (a - a.max(axis![-1].keep())); if n > 1 { m += (b - r); } else { m = (m * r).tanh(); } m + (b + tick.exp()) }
    case_64 { m = (m * tick.exp()).tanh(); v.assign_add(0.25); m + a.relu().tanh() }
    case_65 { let x = b.greater(0.0).select(b.abs(), b.matmul(w)) - v; let x = (x + k).abs() * (x + v); m + ((x - x) + v) }
    case_66 { let a = ((a * a) - a.max(axis![-1].keep())) - a.matmul(w); m + (a.maximum(v) * k) }
    case_67 { m = (m * (1.0 - k)).tanh(); m + ((b * b) + a.sigmoid()) }
    case_68 { let y = ((a - (n as f32)) - a.maximum(v)) + a; if n > 1 { v.assign_add(0.25); } else { m += a.maximum(k); } if n > 1 { m = (a - v).sigmoid() - y.tanh(); } else { m += (y + v); } m + (b.abs() - (b + y)) }
    case_69 { m += a; let x = ((a + 0.5) * 0.5) - a; v.assign_add(0.25); m + pass(&x, tick).sigmoid() }
    case_70 { let z = a.matmul(w) + (b - r); m + (a.maximum(v) - c) }
    case_71 { let z = (a.abs() + r) * r; if n == 2 { return z.matmul(w) + 0.5; } m + z }
    case_72 { if n > 1 { m += (b * v); } else { n = (n * 3 + 1) % 4; } m + b.greater(0.0).select((a + a), k) }
    case_73 { m += b.maximum(a.mean(axis![-1].keep())); let z = (b * a).relu() + k; m + ((z + a) * c) }
    case_74 { let z = a - c; m = (pass(&a, tick) - 0.5) + a; let a = (a * k).tanh() + r; m + (b.greater(0.0).select(b, a.mean(axis![-1].keep())) * c) }
    case_75 { let a = (b * b).matmul(w) + b.abs(); let x = ((b + 0.5) * (a + 0.5)) + a; m + a }
    case_76 { let a = (a - v).maximum(tick.exp()) - a.tanh(); let x = ((b * tick.exp()) * a.maximum(a)) * 0.5; m + (b.greater(0.0).select(b, x) + (x * tick.exp())) }
    case_77 { let x = (b * a).abs() + b.greater(0.0).select(a, b.mean(axis![-1].keep())); n = (n * 3 + 1) % 4; m + (x.tanh() - b) }
    case_78 { m = ((b + b) * v) - a; m + a.sigmoid() }
    case_79 { let x = (b.relu() + c) + b.greater(0.0).select(b, (n as f32)); m + a.abs().maximum((a - r)) }
    case_80 { let y = ((b * tick.exp()) * (a * c)) + pass(&a, tick); let x = a.abs().maximum(r) - r; m + a.abs().sigmoid() }
    case_81 { for _ in 0..2 { m = (m * c).tanh(); } let z = (a.sigmoid() + b.mean(axis![-1].keep())) * (a + v); for _ in 0..2 { m += b.maximum(a); } m + (z.matmul(w) + (1.0 - k)) }
    case_82 { if n > 1 { m = (a * r).sigmoid() - a.max(axis![-1].keep()); } else { m = (b * (b * k)) + r; } m + (a * a).tanh() }
    case_83 { for _ in 0..2 { v.assign_add(0.25); } if n == 2 { return a + a.matmul(w); } m + pass(&(b - v), tick) }
    case_84 { let y = (b.greater(0.0).select(b, b) * k) * (n as f32); n = (n * 3 + 1) % 4; v.assign_add(0.25); m + (a + c).abs() }
    case_85 { let x = (a.sigmoid() - a.mean(axis![-1].keep())) * a.mean(axis![-1].keep()); m + (b * (a * x)) }
    case_86 { let a = ((b * a) - (1.0 - k)) + c; m + b.tanh() }
    case_87 { let x = ((b * a.mean(axis![-1].keep())) - v) + b.greater(0.0).select(a, a); m + (x * x).sigmoid() }
    case_88 { if n == 2 { return a.abs().sigmoid() + r; } let y = (b.matmul(w) + r) - a.sigmoid(); m + (y * a).sigmoid() }
    case_89 { if n > 1 { m += (b - k); } else { n = (n * 3 + 1) % 4; } m + b.greater(0.0).select((b * a), pass(&b, tick)) }
    case_90 { let z = b.greater(0.0).select((b - b.mean(axis![-1].keep())), 0.5) * v; m + z.matmul(w) }
    case_91 { let x = ((b * (r * 2.0)) - 0.5) - b.tanh(); m + ((x - k) - (x * (n as f32))) }
    case_92 { let y = pass(&(a * a.max(axis![-1].keep())), tick) * a.relu(); let x = a.maximum(a).sigmoid() + (r * 2.0); m + b.relu().relu() }
    case_93 { if n == 2 { return ((a + c) * 0.5) + (a * c); } if n > 1 { v.assign_add(0.25); } else { m = (pass(&a, tick) * k) * r; } m + b }
    case_94 { m += a.maximum(r); let a = ((b * 0.5) + c) + a.relu(); let y = b.greater(0.0).select(a, a.max(axis![-1].keep())).abs() + 0.5; m + b.relu().relu() }
    case_95 { let y = (pass(&a, tick) - r) * k; m = (m * (a + 0.5)).tanh(); let y = (a + y.max(axis![-1].keep())) - v; m + (y.maximum(0.5) + (r * 2.0)) }
    case_96 { let x = ((b + b) * k) - c; for _ in 0..2 { n = (n * 3 + 1) % 4; } m + (a.sigmoid() - x) }
    case_97 { let y = ((a * r) + (a * tick.exp())) - k; m + a.maximum(0.5).relu() }
    case_98 { let y = b + a.sigmoid(); let y = ((a + b) + (a * c)) * y.max(axis![-1].keep()); m + a.relu().sigmoid() }
    case_99 { let y = (a.abs() * 0.5) + b.greater(0.0).select(a, b); v.assign_add(0.25); m + ((y + r) + (r * 2.0)) }
    case_100 { let z = (b.sigmoid() * pass(&b, tick)) - c; m + (a + k).abs() }
    case_101 { for _ in 0..2 { v.assign_add(0.25); } let a = b.abs().matmul(w) - b.tanh(); let y = a - a; m + (b.matmul(w) - (y + (n as f32))) }
    case_102 { let a = pass(&a, tick).maximum(0.5) - a.max(axis![-1].keep()); m + b.greater(0.0).select(a, b).matmul(w) }
    case_103 { let x = ((a * b) - a) + r; let a = a * x.max(axis![-1].keep()); let z = ((a - c) * b.greater(0.0).select(x, a)) * 0.5; m + b }
    case_104 { for _ in 0..2 { v.assign_add(0.25); } m + b }
    case_105 { let y = ((b - k) + b) - (b - a); let a = ((b + y) + c) * (y * y); let y = ((a * (n as f32)) * c) + a.mean(axis![-1].keep()); m + (a - b).tanh() }
    case_106 { if n == 2 { return b.greater(0.0).select(pass(&b, tick), k) + v; } let x = (b - a).matmul(w) - k; let a = (a + k).tanh() * k; m + (a.sigmoid() + c) }
    case_107 { let y = ((b + tick.exp()) - r) * (a + a); m + a.tanh() }
    case_108 { let x = b * c; m + b.relu().tanh() }
    case_109 { let x = a.matmul(w) * (n as f32); if n > 1 { m = (m * c).tanh(); } else { m = (b * (n as f32)) * v; } m + (a.maximum(v) + b.greater(0.0).select(x, (1.0 - k))) }
    case_110 { if n > 1 { n = (n * 3 + 1) % 4; } else { m = (m * b.greater(0.0).select(a, c)).tanh(); } let x = b.greater(0.0).select(b.tanh(), v) - a.max(axis![-1].keep()); m + (b.greater(0.0).select(a, a) + (a * b)) }
    case_111 { if n == 2 { return a.relu().sigmoid() * v; } m + a.maximum(b).maximum(tick.exp()) }
    case_112 { for _ in 0..2 { v.assign_add(0.25); } let x = a.abs() - (a + b); m + (x.relu() - x.max(axis![-1].keep())) }
    case_113 { let z = (b.relu() - (b - b)) - v; m + (b + (z - b)) }
    case_114 { let a = (a + b.mean(axis![-1].keep())).abs() * r; m + (a - a).maximum(b.matmul(w)) }
    case_115 { m = (m * b.max(axis![-1].keep())).tanh(); let y = ((b + a) * (b - b.max(axis![-1].keep()))) + (b * a.mean(axis![-1].keep())); m + (y.relu() + a.maximum(r)) }
    case_116 { let a = (a * v) + 0.5; for _ in 0..2 { m = (m * v).tanh(); } let a = pass(&(b + tick.exp()), tick) - (a * a); m + b.abs().tanh() }
    case_117 { v.assign_add(0.25); m + (a.matmul(w) + 0.5) }
    case_118 { let y = (a - r).sigmoid() * a.tanh(); let a = ((b + y) * k) * tick.exp(); m = (m * a.max(axis![-1].keep())).tanh(); m + ((a * b) + r) }
    case_119 { m = (pass(&b, tick) + v) * (b + tick.exp()); if n > 1 { m = (m * (b - k)).tanh(); } else { n = (n * 3 + 1) % 4; } m + (b + 0.5) }
    case_120 { let y = ((b + c) + (a + a)) - c; let a = b.greater(0.0).select(a, a.sigmoid()) - 0.5; for _ in 0..2 { m += pass(&b, tick); } m + pass(&b, tick).tanh() }
    case_121 { let y = ((a - v) + (b + v)) - (1.0 - k); m + a.matmul(w).sigmoid() }
    case_122 { let z = ((b + (1.0 - k)) + c) * c; let z = (a * (b - 0.5)) + a.mean(axis![-1].keep()); let x = (a + z).matmul(w) - (1.0 - k); m + ((z - b) + tick.exp()) }
    case_123 { let y = (a.sigmoid() * a.mean(axis![-1].keep())) + k; m + (y - k).sigmoid() }
    case_124 { let a = (b + v).abs() - v; n = (n * 3 + 1) % 4; m + (a * c) }
    case_125 { let z = (b.relu() * r) + b.tanh(); m + b.greater(0.0).select(b, a).abs() }
    case_126 { m = (m * (n as f32)).tanh(); let x = a.sigmoid().maximum(r) * (a - b); m = (m * b.max(axis![-1].keep())).tanh(); m + x }
    case_127 { for _ in 0..2 { n = (n * 3 + 1) % 4; } m + a.abs().maximum((a - a)) }
    case_128 { let x = b.greater(0.0).select(b, b).maximum(r) + k; m + ((a - b.mean(axis![-1].keep())) - k) }
    case_129 { for _ in 0..2 { m = (m * 0.5).tanh(); } let z = (b.matmul(w) + (b + c)) + r; let a = b.tanh() * a.max(axis![-1].keep()); m + (z * v).abs() }
    case_130 { let z = ((b + 0.5) - k) * (a - r); m += (z + r); let z = (b.maximum((1.0 - k)) + 0.5) - (z + z); m + z }
    case_131 { let y = b.greater(0.0).select(a.maximum(0.5), (b - a)) * v; let x = ((b - tick.exp()) + y.abs()) + (a + b); m + (a.tanh() - r) }
    case_132 { m = (m * v).tanh(); let z = ((b - b) + a) * a.maximum(a); m + (z - a).sigmoid() }
    case_133 { let a = (a * k).abs() - v; v.assign_add(0.25); m + ((b - a) - (n as f32)) }
    case_134 { let z = (pass(&a, tick) + b.greater(0.0).select(a, (1.0 - k))) * a.mean(axis![-1].keep()); let a = ((b + b) * (z - z)) - z; m + ((z * r) + c) }
    case_135 { let x = (a.sigmoid() - c) - b.maximum(b.mean(axis![-1].keep())); n = (n * 3 + 1) % 4; m = (b.greater(0.0).select(b, c) * c) - b.tanh(); m + b.greater(0.0).select((b * v), (1.0 - k)) }
    case_136 { let y = b + (1.0 - k); let z = a * y.abs(); let y = ((y * a) + (y + v)) + (y * a); m + b.tanh().sigmoid() }
    case_137 { v.assign_add(0.25); m + ((a * r) * 0.5) }
    case_138 { let x = (b.relu() + v) + c; m + (b.greater(0.0).select(x, c) + x) }
    case_139 { if n == 2 { return ((b * b) - c) * (a * v); } m + a }
    case_140 { m = a * a; m + pass(&a.matmul(w), tick) }
    case_141 { if n > 1 { n = (n * 3 + 1) % 4; } else { m += a.matmul(w); } n = (n * 3 + 1) % 4; if n > 1 { n = (n * 3 + 1) % 4; } else { m = (b + k) - (1.0 - k); } m + b.abs().tanh() }
    case_142 { let z = (b.abs() + c) * a.max(axis![-1].keep()); let a = a - (b + b); if n > 1 { m = (m * 0.5).tanh(); } else { n = (n * 3 + 1) % 4; } m + b }
    case_143 { for _ in 0..2 { m = (m * (b - c)).tanh(); } m + pass(&b.greater(0.0).select(a, a), tick) }
    case_144 { m = a - v; let a = ((b + r) * 0.5) + (b - a); m + a.sigmoid() }
    case_145 { for _ in 0..2 { m += (b - c); } v.assign_add(0.25); m + b.sigmoid().maximum(b.mean(axis![-1].keep())) }
    case_146 { v.assign_add(0.25); m + ((a - b.max(axis![-1].keep())) - b.matmul(w)) }
    case_147 { let y = (a.maximum(b) - (a - a)) + v; let x = a.abs().abs() - (1.0 - k); let y = b.abs().maximum(x.max(axis![-1].keep())) * r; m + (y.sigmoid() + y) }
    case_148 { let a = ((b - r) + tick.exp()) - pass(&a, tick); let a = (b.maximum(r) - b.max(axis![-1].keep())) + (r * 2.0); m + (a.maximum(a.mean(axis![-1].keep())) * tick.exp()) }
    case_149 { m = (m * k).tanh(); m + pass(&b, tick) }
    case_150 { for _ in 0..2 { m = b.greater(0.0).select(a, b).sigmoid() - c; } if n > 1 { m = b.sigmoid().tanh() * (a + k); } else { v.assign_add(0.25); } m + b }
    case_151 { let z = ((b - b) - b.mean(axis![-1].keep())) * c; let a = b + a.abs(); m = (m * b.greater(0.0).select(b, a)).tanh(); m + (a.sigmoid() + (a * a.mean(axis![-1].keep()))) }
    case_152 { let y = a.tanh().maximum(b) * v; for _ in 0..2 { m = y * (b - c); } m + (y * tick.exp()).tanh() }
    case_153 { n = (n * 3 + 1) % 4; n = (n * 3 + 1) % 4; m + b }
    case_154 { if n > 1 { n = (n * 3 + 1) % 4; } else { m = (a + k).tanh() - (1.0 - k); } m + b.greater(0.0).select((a + a), 0.5) }
    case_155 { let x = (b.sigmoid() * (a * 0.5)) + c; if n > 1 { m = ((x - 0.5) * b) - b.mean(axis![-1].keep()); } else { m = (m * x.tanh()).tanh(); } for _ in 0..2 { m = (m * c).tanh(); } m + (x + v) }
    case_156 { let a = ((a + b) + c) + tick.exp(); let a = ((b + k) + (b + r)) + c; m + a.tanh() }
    case_157 { let x = b.relu() - a; n = (n * 3 + 1) % 4; m = ((x * x) - k) * (x + 0.5); m + (b.sigmoid() - a) }
    case_158 { if n == 2 { return (b * tick.exp()).tanh() + k; } n = (n * 3 + 1) % 4; if n > 1 { v.assign_add(0.25); } else { m = pass(&b, tick).sigmoid() + a; } m + a }
    case_159 { m = b.greater(0.0).select(a, v).matmul(w) - b.sigmoid(); if n > 1 { n = (n * 3 + 1) % 4; } else { m += b.abs(); } m + b.sigmoid() }
    case_160 { let x = (b * b).maximum((n as f32)) + c; m + (b - x).matmul(w) }
    case_161 { let a = (b + b).sigmoid() * r; for _ in 0..2 { m = ((a - a.mean(axis![-1].keep())) - a.matmul(w)) - v; } let x = ((a + a) + a.max(axis![-1].keep())) + c; m + ((a * k) * a.max(axis![-1].keep())) }
    case_162 { let z = (b.greater(0.0).select(b, tick.exp()) + k) * a; m + b }
    case_163 { let x = (b.relu() - c) + r; let x = x * 0.5; let z = b.tanh().abs() * v; m + ((z + a) * (b + c)) }
    case_164 { let z = (b.tanh() + tick.exp()) * k; m + ((a * z) + (z + z)) }
    case_165 { n = (n * 3 + 1) % 4; m + (a + 0.5).matmul(w) }
    case_166 { let x = a.maximum((n as f32)) - a.sigmoid(); m + (a - x.max(axis![-1].keep())).relu() }
    case_167 { if n > 1 { m = (m * v).tanh(); } else { m = (m * k).tanh(); } m + ((a * r) + (b * b)) }
    case_168 { m = (m * 0.5).tanh(); if n > 1 { m = ((b + a) * c) * r; } else { n = (n * 3 + 1) % 4; } let y = ((a - a) - r) - b; m + (y - (b * (n as f32))) }
    case_169 { let y = b.greater(0.0).select(b, b).relu() + a; let x = y + 0.5; m + a.sigmoid().matmul(w) }
    case_170 { for _ in 0..2 { m += a.relu(); } m = b.matmul(w) * a.max(axis![-1].keep()); m + b.relu() }
    case_171 { let y = (b * k).maximum(c) + c; for _ in 0..2 { m += a.matmul(w); } let z = y.maximum((a * b)) * (a * b); m + a.tanh().sigmoid() }
    case_172 { m = b.maximum((r * 2.0)).relu() * (b * a); let a = b.maximum(b.matmul(w)) * r; m + ((b - b) - b.mean(axis![-1].keep())) }
    case_173 { let a = ((b + tick.exp()) - a.sigmoid()) * (a - a); m += (b - k); m + (a.sigmoid() - v) }
    case_174 { let x = b + c; m + (b.tanh() * k) }
    case_175 { let a = ((a - b.max(axis![-1].keep())) - a.abs()) + (r * 2.0); if n == 2 { return b.sigmoid().maximum((a + a)) + 0.5; } m + (b.maximum(b.max(axis![-1].keep())) + (n as f32)) }
    case_176 { m = ((b * 0.5) - r) - b.maximum(b); m + b.matmul(w).sigmoid() }
    case_177 { let x = ((a - b) * (a * b)) - pass(&b, tick); m + (a * v) }
    case_178 { if n == 2 { return ((b * (n as f32)) + v) + a.mean(axis![-1].keep()); } m + pass(&(a * r), tick) }
    case_179 { m = b - (b + b); m + ((a * a) - 0.5) }
    case_180 { m += (a + a); m + (a - b).sigmoid() }
    case_181 { let x = b + (b * a); if n == 2 { return (x.maximum(v) * (b * b)) + x.relu(); } for _ in 0..2 { n = (n * 3 + 1) % 4; } m + (a.tanh() + k) }
    case_182 { let z = a.abs().tanh() * a.mean(axis![-1].keep()); if n > 1 { n = (n * 3 + 1) % 4; } else { m += (z * a.max(axis![-1].keep())); } m + pass(&(a * c), tick) }
    case_183 { m += (b - (n as f32)); m + (b - b.maximum(k)) }
    case_184 { n = (n * 3 + 1) % 4; if n > 1 { m = (m * b.sigmoid()).tanh(); } else { m = (m * b.max(axis![-1].keep())).tanh(); } m + ((b - a) + r) }
    case_185 { m += (b - b); m + (a + b.max(axis![-1].keep())) }
    case_186 { let y = ((b * r) + pass(&a, tick)) - v; if n > 1 { m = (m * v).tanh(); } else { n = (n * 3 + 1) % 4; } m + b }
    case_187 { if n > 1 { v.assign_add(0.25); } else { m += (a - b); } let y = b - v; m + b.abs().tanh() }
    case_188 { for _ in 0..2 { m = (b.abs() - r) + 0.5; } if n == 2 { return (b.abs() * a) + (b + a); } let a = (b - b.matmul(w)) * 0.5; m + (a.tanh() + (b - b)) }
    case_189 { if n > 1 { n = (n * 3 + 1) % 4; } else { v.assign_add(0.25); } let x = a * c; m + pass(&(b * 0.5), tick) }
    case_190 { m += (b * a); m + a.sigmoid() }
    case_191 { if n > 1 { m = (m * (b + k)).tanh(); } else { m = (b.greater(0.0).select(b, (r * 2.0)) - a) + (r * 2.0); } if n == 2 { return ((b * 0.5) * 0.5) + b.max(axis![-1].keep()); } let z = ((b + a) * 0.5) - (b * a); m + (a * z).matmul(w) }
    case_192 { for _ in 0..2 { m = (m * b.relu()).tanh(); } for _ in 0..2 { n = (n * 3 + 1) % 4; } m + (a + b).maximum(r) }
    case_193 { let y = (b.relu() + v) * (a - b.mean(axis![-1].keep())); if n == 2 { return (b * r).abs() * b.greater(0.0).select(b, y); } let y = (a - k) * (r * 2.0); m + a }
    case_194 { v.assign_add(0.25); v.assign_add(0.25); for _ in 0..2 { n = (n * 3 + 1) % 4; } m + (a * a.max(axis![-1].keep())).relu() }
    case_195 { let a = ((a - k) * b.max(axis![-1].keep())) + 0.5; if n > 1 { m = (m * b.mean(axis![-1].keep())).tanh(); } else { v.assign_add(0.25); } if n > 1 { v.assign_add(0.25); } else { m = (m * (r * 2.0)).tanh(); } m + b.greater(0.0).select(a, b).tanh() }
    case_196 { let y = (a - b.relu()) * r; let y = ((b + b) * y.sigmoid()) - b.maximum(y); v.assign_add(0.25); m + (y.maximum(a.mean(axis![-1].keep())) + (1.0 - k)) }
    case_197 { m = (m * a.mean(axis![-1].keep())).tanh(); let z = pass(&(b * a), tick) - k; let y = (a + b).matmul(w) + (r * 2.0); m + y.sigmoid().tanh() }
    case_198 { let y = b.greater(0.0).select((b + b.max(axis![-1].keep())), b) * (b + a); m + b.relu().maximum(k) }
    case_199 { let z = ((b * b.mean(axis![-1].keep())) * 0.5) * (a - 0.5); for _ in 0..2 { n = (n * 3 + 1) % 4; } m + (z + z.tanh()) }
    case_200 { for _ in 0..2 { v.assign_add(0.25); } m + (a * c).matmul(w) }
    case_201 { let z = (b * b).matmul(w) + (a + a); m + z }
    case_202 { let z = a.sigmoid().maximum((r * 2.0)) + a.sigmoid(); let x = (z + b.mean(axis![-1].keep())).matmul(w) - (z + k); m + (b + x).relu() }
    case_203 { m = b.greater(0.0).select((b * r), a.tanh()) + b.mean(axis![-1].keep()); m + ((a - b.mean(axis![-1].keep())) - (a + r)) }
    case_204 { for _ in 0..2 { m = (m * (a + c)).tanh(); } let z = ((a + b.mean(axis![-1].keep())) * v) - v; m + ((a * (r * 2.0)) - (z * 0.5)) }
    case_205 { let y = b - a.tanh(); let z = (a * a).abs() - a.tanh(); m + (b.abs() * y.max(axis![-1].keep())) }
    case_206 { n = (n * 3 + 1) % 4; m + b.matmul(w) }
    case_207 { let a = ((a * b) + k) + k; let a = a.abs().maximum(c) * k; let z = a + v; m + (a.maximum(b) * c) }
    case_208 { let z = (b - b).abs() - c; let a = ((b - c) + b) + 0.5; m + b.relu().maximum((z * a)) }
    case_209 { let x = (a + c).sigmoid() - k; let x = (a + x.mean(axis![-1].keep())) * c; let z = ((b * c) * v) * v; m + ((x * a.max(axis![-1].keep())) * (n as f32)) }
    case_210 { m += (a + k); if n == 2 { return (a - a.mean(axis![-1].keep())) + c; } m + (a * a).tanh() }
    case_211 { let z = b.relu().sigmoid() * (1.0 - k); m += a; let z = z.abs().tanh() - b.matmul(w); m + (a - 0.5).relu() }
    case_212 { let y = a - b.max(axis![-1].keep()); if n == 2 { return pass(&(a - r), tick) - a.abs(); } m + b.tanh().relu() }
    case_213 { let a = b.relu().abs() - b.max(axis![-1].keep()); m + (a.abs() + b.abs()) }
    case_214 { let x = (a - c).maximum(a.abs()) * a.max(axis![-1].keep()); if n > 1 { n = (n * 3 + 1) % 4; } else { v.assign_add(0.25); } let z = (b + x).maximum(v) + k; m + (a * c).relu() }
    case_215 { let y = (a * r).tanh() * b.sigmoid(); m + ((a - k) * (n as f32)) }
    case_216 { let x = (b.greater(0.0).select(a, 0.5) - b.matmul(w)) + v; m + ((b * v) - k) }
    case_217 { let x = b.abs().sigmoid() * b.max(axis![-1].keep()); n = (n * 3 + 1) % 4; m + b.greater(0.0).select(b, x).abs() }
    case_218 { m = ((a * a) - c) + (a * v); let y = (a.abs() + (b - c)) * r; m + ((a - c) + b) }
    case_219 { let x = pass(&b.sigmoid(), tick) - v; m = (a.matmul(w) + k) - (a * x); n = (n * 3 + 1) % 4; m + (x.matmul(w) - a.mean(axis![-1].keep())) }
    case_220 { if n > 1 { m = (a * v).matmul(w) + v; } else { m += (b - b); } let z = (a - (r * 2.0)).sigmoid() + a.relu(); m = (m * 0.5).tanh(); m + (a.matmul(w) + (a + b)) }
    case_221 { let a = b.greater(0.0).select(pass(&b, tick), b.max(axis![-1].keep())) * c; m + b.greater(0.0).select((a - a), (a - v)) }
    case_222 { let a = a.sigmoid() * a.matmul(w); m + b }
    case_223 { let z = (a * b).tanh() + k; let a = z * v; m + ((z - r) * b.greater(0.0).select(z, a)) }
    case_224 { for _ in 0..2 { m = ((a + a) + v) - k; } m + a }
    case_225 { for _ in 0..2 { n = (n * 3 + 1) % 4; } let y = (b - tick.exp()).relu() + (a * r); let a = ((y - a) * b.mean(axis![-1].keep())) - a; m + (a - a).sigmoid() }
    case_226 { v.assign_add(0.25); let x = (b * k) - c; m + pass(&(b * c), tick) }
    case_227 { for _ in 0..2 { m += b.greater(0.0).select(a, k); } for _ in 0..2 { m = (b.matmul(w) + (1.0 - k)) + b; } m + (a - b).matmul(w) }
    case_228 { let a = (b.relu() + (a - b)) - b.maximum(b.max(axis![-1].keep())); if n > 1 { m += pass(&b, tick); } else { m += b.abs(); } m = (m * (b + a)).tanh(); m + b.greater(0.0).select(a, c).relu() }
    case_229 { m += (a * tick.exp()); let y = (b.sigmoid() * 0.5) - r; for _ in 0..2 { v.assign_add(0.25); } m + (a.sigmoid() - r) }
    case_230 { m = (m * b.maximum(r)).tanh(); let y = ((b * a) - k) + (a + a.max(axis![-1].keep())); let z = (b * y.max(axis![-1].keep())) - b.abs(); m + (z.abs() + (z * c)) }
    case_231 { if n == 2 { return ((a + b) - (n as f32)) * (b + b.max(axis![-1].keep())); } m + (b * a).tanh() }
    case_232 { m = (b - a.abs()) - r; let x = (b - c).maximum((a * c)) + b; m + pass(&b, tick) }
    case_233 { if n > 1 { n = (n * 3 + 1) % 4; } else { m += (a * v); } for _ in 0..2 { v.assign_add(0.25); } let z = a + (b - (n as f32)); m + z }
    case_234 { let x = b * (a - v); let y = (b * k).maximum((a * b)) + v; m + ((a - x) * b) }
    case_235 { let x = (b.relu() + v) + b.relu(); v.assign_add(0.25); m + b }
    case_236 { let x = (a.maximum(a) * (b - c)) + a.max(axis![-1].keep()); n = (n * 3 + 1) % 4; for _ in 0..2 { v.assign_add(0.25); } m + x.tanh() }
    case_237 { let a = a.sigmoid().tanh() - (b - tick.exp()); let y = a.matmul(w) * a.maximum(b); let y = (y.matmul(w) - y) - v; m + pass(&(b - r), tick) }
    case_238 { v.assign_add(0.25); n = (n * 3 + 1) % 4; m + b }
    case_239 { m = (b.maximum((n as f32)) - c) * pass(&a, tick); m + (a + a).tanh() }
    case_240 { m += a.matmul(w).tanh(); n += 1; m -= a.matmul(w).tanh() * r; let y = a.matmul(w).tanh() - 0.5; m + (y * a.matmul(w).tanh().max(axis![-1].keep())).tanh() }
    case_241 { m += b.matmul(w); let a = a * c; m -= b.matmul(w) * r; let x = ((b.matmul(w) * b) + (b.matmul(w) * k)) + b.matmul(w).tanh(); m + b.matmul(w) }
    case_242 { m += pass(&(a * v).tanh(), tick); v.assign_add(0.25); m -= pass(&(a * v).tanh(), tick) * r; let z = m.matmul(w).tanh() + m.matmul(w).tanh(); m + pass(&(a * v).tanh(), tick) }
    case_243 { m += pass(&(b * r).tanh(), tick); n += 1; m -= pass(&(b * r).tanh(), tick) * r; m = m.matmul(w).tanh() * pass(&(b * r).tanh(), tick); m + pass(&(b * r).tanh(), tick) }
    case_244 { m += pass(&(b * (n as f32)).tanh(), tick); let a = a * c; m -= pass(&(b * (n as f32)).tanh(), tick) * r; let x = (pass(&(b * (n as f32)).tanh(), tick) - k) + v; let y = pass(&(b * (n as f32)).tanh(), tick) - (x - v); m + x }
    case_245 { m += b.matmul(w); m *= 0.5; m -= b.matmul(w) * r; if n > 1 { n = (n * 3 + 1) % 4; } else { m += (b.matmul(w) + b.matmul(w)); } if n > 1 { n = (n * 3 + 1) % 4; } else { n = (n * 3 + 1) % 4; } m + ((a + k) + r) }
    case_246 { m += (m * v).matmul(w); v.assign_add(0.25); m -= (m * v).matmul(w) * r; n = (n * 3 + 1) % 4; m += b; m + (m * v).matmul(w) }
    case_247 { m += (b * r).matmul(w); n += 1; m -= (b * r).matmul(w) * r; let y = b.matmul(w) * v; m + (b * r).matmul(w) }
    case_248 { m += b.matmul(w).tanh(); n += 1; m -= b.matmul(w).tanh() * r; for _ in 0..2 { m += b.matmul(w).tanh(); } let a = b.matmul(w).matmul(w) - c; m + b.matmul(w).tanh() }
    case_249 { m += (m * (n as f32)).matmul(w); let a = a * c; m -= (m * (n as f32)).matmul(w) * r; if n > 1 { m = (m * (n as f32)).matmul(w).maximum((1.0 - k)) + (n as f32); } else { m += b.abs(); } m + pass(&(m * (n as f32)).tanh(), tick) }
    case_250 { m += b.matmul(w); let a = a * c; m -= b.matmul(w) * r; for _ in 0..2 { m = (m * 0.5).tanh(); } if n == 2 { return a.matmul(w).tanh() * b.matmul(w).tanh(); } m + (b.matmul(w).abs() * a.max(axis![-1].keep())) }
    case_251 { m += pass(&(b * v).tanh(), tick); v.assign_add(0.25); m -= pass(&(b * v).tanh(), tick) * r; let x = pass(&(b * v).tanh(), tick) * pass(&(a * v).tanh(), tick); let x = pass(&(b * v).tanh(), tick) + (1.0 - k); m + pass(&(b * v).tanh(), tick).maximum((pass(&(b * v).tanh(), tick) * a)) }
    case_252 { m += b.matmul(w).tanh(); let a = a * c; m -= b.matmul(w).tanh() * r; let z = b.matmul(w).tanh() * 0.5; let x = (a * (b.matmul(w).tanh() + a)) + tick.exp(); m + (b.matmul(w).tanh() - 0.5) }
    case_253 { m += b.matmul(w).tanh(); v.assign_add(0.25); m -= b.matmul(w).tanh() * r; let a = b.matmul(w).tanh() - r; m + pass(&(a * r).tanh(), tick).abs() }
    case_254 { m += pass(&(m * k).tanh(), tick); n += 1; m -= pass(&(m * k).tanh(), tick) * r; let a = b.matmul(w).tanh().matmul(w) - a; v.assign_add(0.25); m + b.matmul(w) }
    case_255 { m += b.matmul(w); n += 1; m -= b.matmul(w) * r; let a = (b - tick.exp()).relu() - b.matmul(w); m + a.abs() }
    case_256 { m += (b * v).matmul(w); m *= 0.5; m -= (b * v).matmul(w) * r; let z = b.matmul(w).abs() * 0.5; let y = z - a.maximum(a); m + b.matmul(w) }
    case_257 { m += (b * r).matmul(w); v.assign_add(0.25); m -= (b * r).matmul(w) * r; if n > 1 { m = (m.matmul(w).tanh() + (b * r).matmul(w)) + b; } else { m = m.matmul(w).tanh() - c; } m + (a - m.matmul(w).tanh()).tanh() }
    case_258 { m += pass(&(a * 0.5).tanh(), tick); let a = a * c; m -= pass(&(a * 0.5).tanh(), tick) * r; let y = b + pass(&(a * 0.5).tanh(), tick).max(axis![-1].keep()); m + a }
    case_259 { m += pass(&(m * r).tanh(), tick); m *= 0.5; m -= pass(&(m * r).tanh(), tick) * r; if n > 1 { n = (n * 3 + 1) % 4; } else { m = pass(&(m * r).tanh(), tick) * k; } m + pass(&(m * r).tanh(), tick).matmul(w) }
    case_260 { m += pass(&(a * v).tanh(), tick); let a = a * c; m -= pass(&(a * v).tanh(), tick) * r; let y = pass(&(a * v).tanh(), tick) + r; m + pass(&(a * v).tanh(), tick) }
    case_261 { m += a.matmul(w); let a = a * c; m -= a.matmul(w) * r; let z = a.matmul(w) + a.matmul(w); let y = (a + (m * (n as f32)).matmul(w).mean(axis![-1].keep())).matmul(w) * (m * (n as f32)).matmul(w).max(axis![-1].keep()); m + ((y + c) - (z * r)) }
    case_262 { m += pass(&(m * v).tanh(), tick); let a = a * c; m -= pass(&(m * v).tanh(), tick) * r; let a = pass(&(m * v).tanh(), tick).abs() * (pass(&(m * v).tanh(), tick) * 0.5); m + b }
    case_263 { m += pass(&(b * 0.5).tanh(), tick); m *= 0.5; m -= pass(&(b * 0.5).tanh(), tick) * r; v.assign_add(0.25); m + (pass(&(b * c).tanh(), tick) - r) }
    case_264 { m += m.matmul(w).tanh(); n += 1; m -= m.matmul(w).tanh() * r; let y = b.matmul(w) + b.maximum(k); m + m.matmul(w).tanh() }
    case_265 { m += (b * (n as f32)).matmul(w); let a = a * c; m -= (b * (n as f32)).matmul(w) * r; if n == 2 { return (b * (n as f32)).matmul(w) * c; } m + (b * (n as f32)).matmul(w) }
    case_266 { m += m.matmul(w); m *= 0.5; m -= m.matmul(w) * r; let x = m.matmul(w) + 0.5; m + (a * k) }
    case_267 { m += (a * v).matmul(w); v.assign_add(0.25); m -= (a * v).matmul(w) * r; let a = (a * v).matmul(w) * a; m + (a * v).matmul(w) }
    case_268 { m += pass(&(a * (n as f32)).tanh(), tick); n += 1; m -= pass(&(a * (n as f32)).tanh(), tick) * r; for _ in 0..2 { m = (m * k).tanh(); } m + b }
    case_269 { m += (a * r).matmul(w); let a = a * c; m -= (a * r).matmul(w) * r; let a = a * k; m = (a * r).matmul(w).matmul(w) * c; m + b.greater(0.0).select((a * r).matmul(w), r) }
    case_270 { m += b.matmul(w); n += 1; m -= b.matmul(w) * r; let z = b * 0.5; m + (b.matmul(w) * b.matmul(w).max(axis![-1].keep())) }
    case_271 { m += b.matmul(w).tanh(); v.assign_add(0.25); m -= b.matmul(w).tanh() * r; let a = pass(&(b * 0.5).tanh(), tick) * pass(&(b * 0.5).tanh(), tick); m + pass(&(b * 0.5).tanh(), tick) }
    case_272 { m += pass(&(b * r).tanh(), tick); let a = a * c; m -= pass(&(b * r).tanh(), tick) * r; if n > 1 { v.assign_add(0.25); } else { v.assign_add(0.25); } if n == 2 { return ((b * k).matmul(w) + 0.5) + (b * k).matmul(w).max(axis![-1].keep()); } m + a }
    case_273 { m += (m * c).matmul(w); n += 1; m -= (m * c).matmul(w) * r; let z = (m * c).matmul(w) * v; m + (z.abs() - 0.5) }
    case_274 { m += pass(&(b * k).tanh(), tick); v.assign_add(0.25); m -= pass(&(b * k).tanh(), tick) * r; n = (n * 3 + 1) % 4; m + ((b + v) - 0.5) }
    case_275 { m += (m * v).matmul(w); n += 1; m -= (m * v).matmul(w) * r; m = (m * (r * 2.0)).tanh(); if n > 1 { v.assign_add(0.25); } else { v.assign_add(0.25); } m + (m * v).matmul(w) }
    case_276 { m += (a * c).matmul(w); m *= 0.5; m -= (a * c).matmul(w) * r; for _ in 0..2 { v.assign_add(0.25); } m + b.matmul(w).abs().matmul(w) }
    case_277 { m += a.matmul(w); let a = a * c; m -= a.matmul(w) * r; if n > 1 { m = (m * a.matmul(w)).tanh(); } else { m = a.matmul(w) * r; } m = a.matmul(w) - a.matmul(w).max(axis![-1].keep()); m + a.matmul(w) }
    case_278 { m += b.matmul(w); n += 1; m -= b.matmul(w) * r; let x = pass(&(b * v).tanh(), tick) - 0.5; m + (pass(&(b * v).tanh(), tick) * (b.matmul(w) * 0.5)) }
    case_279 { m += b.matmul(w); n += 1; m -= b.matmul(w) * r; let y = b.matmul(w).tanh() + b.matmul(w); m + ((b.matmul(w) - 0.5) * b.matmul(w)) }
    case_280 { m += b.matmul(w); v.assign_add(0.25); m -= b.matmul(w) * r; let a = b.matmul(w) - (r * 2.0); let x = (b * v).matmul(w) * 0.5; m + (b * v).matmul(w) }
    case_281 { m += b.matmul(w); m *= 0.5; m -= b.matmul(w) * r; if n == 2 { return (b.matmul(w) * r) - c; } m = (m * (n as f32)).tanh(); m + (b.matmul(w).tanh() - b.sigmoid()) }
    case_282 { m += pass(&(b * v).tanh(), tick); n += 1; m -= pass(&(b * v).tanh(), tick) * r; v.assign_add(0.25); m + pass(&(b * v).tanh(), tick) }
    case_283 { m += (a * (n as f32)).matmul(w); m *= 0.5; m -= (a * (n as f32)).matmul(w) * r; let a = a + (a * (n as f32)).matmul(w).max(axis![-1].keep()); for _ in 0..2 { m += (a * (n as f32)).matmul(w); } m + (a * (n as f32)).matmul(w) }
    case_284 { m += b.matmul(w); m *= 0.5; m -= b.matmul(w) * r; if n > 1 { m = (m * 0.5).tanh(); } else { n = (n * 3 + 1) % 4; } let a = ((b.matmul(w) * v) - 0.5) + k; m + b.matmul(w) }
    case_285 { m += pass(&(b * 0.5).tanh(), tick); m *= 0.5; m -= pass(&(b * 0.5).tanh(), tick) * r; m = (m * (a * k).matmul(w)).tanh(); let a = (a * k).matmul(w) - a.mean(axis![-1].keep()); m + pass(&(b * 0.5).tanh(), tick) }
    case_286 { m += a.matmul(w); m *= 0.5; m -= a.matmul(w) * r; for _ in 0..2 { v.assign_add(0.25); } let x = a.matmul(w) * (n as f32); m + b.greater(0.0).select(pass(&(a * v).tanh(), tick), pass(&(a * v).tanh(), tick).sigmoid()) }
    case_287 { m += b.matmul(w); let a = a * c; m -= b.matmul(w) * r; let x = b - v; n = (n * 3 + 1) % 4; m + (b.matmul(w) - b.matmul(w)) }
    case_288 { if n == 2 { return (b.greater(0.0).select(b.slice(s![:, ::-1]), m.slice(s![...])) - b.slice(s![-1, None])) + (n as f32); } if n == 2 { return (a.slice(s![::-1]) - w.slice(s![n])) - (w.slice(s![2:-1]) - b); } m + b.greater(0.0).select(pass(&a, tick), r.slice(s![n + 1])) }
    case_289 { if n > 1 { m = (b.slice(s![:, ::-1]) + tick.exp()).matmul(w) - r.slice(s![n + 1]); } else { m = (m * (1.0 - k)).tanh(); } let x = m.slice(s![...]).sigmoid() * w.slice(s![n]); m + b.greater(0.0).select(pass(&x, tick), (n as f32)) }
    case_290 { if n == 2 { return ((a * tick.exp()) + (b.slice(s![:, ::-1]) - tick.exp())) - b.slice(s![-1, None]); } if n == 2 { return m.slice(s![...]) * (m.slice(s![...]) - m.slice(s![...])); } if n > 1 { m = (m * a.tanh()).tanh(); } else { m = b.tanh().tanh() - r.slice(s![n + 1]); } m + (b.slice(s![:, ::-1]) - w.slice(s![n])).tanh() }
    case_291 { let z = (b.greater(0.0).select(w.slice(s![2:-1]), w.slice(s![2:-1])) * r.slice(s![n + 1])) + a.slice(s![:, 3:4]); let x = w.slice(s![2:-1]) * (w.slice(s![2:-1]) - b.slice(s![-1, None])); let x = (a * a.slice(s![::-1])).tanh() - a.slice(s![:, 3:4]); m + (pass(&a.slice(s![::-1]), tick) - (b.slice(s![:, ::-1]) * x)) }
    case_292 { if n > 1 { m += (b * m.slice(s![...])); } else { m = (m * w.slice(s![n])).tanh(); } m + ((b.slice(s![:, ::-1]) - w.slice(s![2:-1]).mean(axis![-1].keep())) - k) }
    case_293 { let x = pass(&a.slice(s![::-1]), tick).relu() + w.slice(s![2:-1]).tanh(); m = (m * w.slice(s![n])).tanh(); m + a.slice(s![::-1]) }
    case_294 { m = (m * w.slice(s![n])).tanh(); m + ((b * w.slice(s![n])) + b.abs()) }
    case_295 { if n > 1 { m = (m * c).tanh(); } else { m = m.slice(s![...]).sigmoid().maximum((a.slice(s![::-1]) * b.slice(s![-1, None]))) + a.slice(s![::-1]).max(axis![-1].keep()); } let y = (w.slice(s![2:-1]) * w.slice(s![n])).sigmoid() - v; m + (b.greater(0.0).select(b.slice(s![:, ::-1]), a.slice(s![::-1]).max(axis![-1].keep())) * m.slice(s![...]).max(axis![-1].keep())) }
    case_296 { if n == 2 { return b.greater(0.0).select(m.slice(s![...]), (1.0 - k)).tanh() + k; } m + (b.slice(s![:, ::-1]).abs() + (b + b.slice(s![:, ::-1]))) }
    case_297 { let z = (a.maximum(r) + (n as f32)) - (a.slice(s![::-1]) * w.slice(s![n])); n = (n * 3 + 1) % 4; if n == 2 { return (w.slice(s![2:-1]) - a).abs() + (r * 2.0); } m + w.slice(s![2:-1]) }
    case_298 { let a = pass(&(b.slice(s![:, ::-1]) - m.slice(s![...])), tick) * b.tanh(); m + pass(&(m.slice(s![...]) * a), tick) }
    case_299 { let a = w.slice(s![2:-1]).matmul(w).abs() - w.slice(s![2:-1]).max(axis![-1].keep()); let x = w.slice(s![2:-1]).maximum(w.slice(s![2:-1])).relu() - b.maximum(a); m + ((a.slice(s![::-1]) + x) - (a + m.slice(s![...]))) }
    case_300 { let x = (b.greater(0.0).select(b.slice(s![:, ::-1]), b.slice(s![:, ::-1]).max(axis![-1].keep())) - k) * c; let z = (m.slice(s![...]) - x.max(axis![-1].keep())).tanh() * a.slice(s![:, 3:4]); for _ in 0..2 { m = (m * b.slice(s![:, ::-1]).maximum(w.slice(s![2:-1]))).tanh(); } m + ((a - a) - b.max(axis![-1].keep())) }
    case_301 { let z = (pass(&w.slice(s![2:-1]), tick) * v) * b.slice(s![:, ::-1]); m = ((m.slice(s![...]) - w.slice(s![2:-1])) - a) + b.tanh(); m + ((a.slice(s![::-1]) - m.slice(s![...])) + a.slice(s![:, 3:4])) }
    case_302 { let x = pass(&b.greater(0.0).select(a, v), tick) * w.slice(s![2:-1]).maximum(a.slice(s![:, 3:4])); let z = (b.greater(0.0).select(m.slice(s![...]), w.slice(s![n])) - b.greater(0.0).select(x, (n as f32))) * r; n = (n * 3 + 1) % 4; m + pass(&(a.slice(s![::-1]) - r.slice(s![n + 1])), tick) }
    case_303 { let x = (m.slice(s![...]) * r.slice(s![n + 1])) - b.slice(s![-1, None]); m + pass(&m.slice(s![...]), tick).tanh() }
    case_304 { let y = b.greater(0.0).select((w.slice(s![2:-1]) * w.slice(s![n])), (a - a.slice(s![:, 3:4]))) + k; m + (m.slice(s![...]).matmul(w) + r.slice(s![n + 1])) }
    case_305 { let a = (w.slice(s![2:-1]) * m.slice(s![...])).maximum(v) * r; m + (b.greater(0.0).select(b, k) + a.slice(s![::-1]).max(axis![-1].keep())) }
    case_306 { for _ in 0..2 { n = (n * 3 + 1) % 4; } m += (b - w.slice(s![2:-1])); m + b.greater(0.0).select((m.slice(s![...]) * k), v) }
    case_307 { let z = (a.slice(s![::-1]).tanh() * a.slice(s![:, 3:4])) + b.slice(s![:, ::-1]).max(axis![-1].keep()); if n > 1 { m = ((a.slice(s![::-1]) * v) + r.slice(s![n + 1])) + a.tanh(); } else { n = (n * 3 + 1) % 4; } m = (a.slice(s![::-1]).tanh() + a.slice(s![::-1])) * (a - 0.5); m + w.slice(s![2:-1]).abs().abs() }
    case_308 { v.assign_add(0.25); m + pass(&a.abs(), tick) }
    case_309 { let a = b + b.slice(s![-1, None]); m + a }
    case_310 { v.assign_add(0.25); if n == 2 { return b.slice(s![:, ::-1]).maximum(w.slice(s![n])).abs() - a.slice(s![:, 3:4]); } let y = (b.greater(0.0).select(b.slice(s![:, ::-1]), c) * (1.0 - k)) + w.slice(s![2:-1]); m + b.greater(0.0).select((a * (r * 2.0)), a.slice(s![::-1]).maximum(b.slice(s![-1, None]))) }
    case_311 { let y = b.slice(s![:, ::-1]) - m.slice(s![...]).sigmoid(); let z = (b * b.slice(s![-1, None])) - b; m + a.matmul(w).maximum(c) }
    case_312 { m = (m * r).tanh(); m = pass(&a.slice(s![::-1]), tick).matmul(w) + (m.slice(s![...]) * c); if n > 1 { m = (m * (b - b.slice(s![-1, None]))).tanh(); } else { n = (n * 3 + 1) % 4; } m + pass(&b.greater(0.0).select(m.slice(s![...]), (1.0 - k)), tick) }
    case_313 { m += b.tanh(); for _ in 0..2 { m = (m * r.slice(s![n + 1])).tanh(); } if n > 1 { m = (m * a.slice(s![::-1]).mean(axis![-1].keep())).tanh(); } else { v.assign_add(0.25); } m + m.slice(s![...]) }
    case_314 { let x = (b.slice(s![:, ::-1]) + (r * 2.0)).tanh() * b; m + ((b - w.slice(s![n])) * (w.slice(s![2:-1]) - a.mean(axis![-1].keep()))) }
    case_315 { let x = a.maximum(0.5).relu() * r.slice(s![n + 1]); for _ in 0..2 { m = (m * tick.exp()).tanh(); } m + ((m.slice(s![...]) + r) * r.slice(s![n + 1])) }
    case_316 { if n > 1 { m += (b.slice(s![:, ::-1]) - tick.exp()); } else { m = (m.slice(s![...]).maximum(r.slice(s![n + 1])) - r.slice(s![n + 1])) * k; } m + a }
    case_317 { m += a.matmul(w); m += a.relu(); m + (b.slice(s![:, ::-1]) * w.slice(s![2:-1])).maximum(w.slice(s![2:-1]).sigmoid()) }
    case_318 { let x = (w.slice(s![2:-1]) - (r * 2.0)).matmul(w) - b.tanh(); let y = (b.slice(s![:, ::-1]) - b.slice(s![:, ::-1])).maximum(a.mean(axis![-1].keep())) * w.slice(s![n]); let x = ((b + w.slice(s![n])) + tick.exp()) + m.slice(s![...]).maximum(m.slice(s![...])); m + x.maximum(a.slice(s![:, 3:4])) }
    case_319 { for _ in 0..2 { m = (m * (b * m.slice(s![...]))).tanh(); } m + a.maximum(b.slice(s![-1, None])).maximum(b.slice(s![-1, None])) }
}
