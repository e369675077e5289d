//! What needs `alloc`, but no operating system.

use alloc::string::ToString;
use alloc::vec;
use core::cell::RefCell;

use cortex_m::interrupt::{self, Mutex};
use cortex_m::peripheral::syst::SystClkSource;
use embedded_alloc::LlffHeap;
use tensor_core::prelude::*;

#[global_allocator]
static HEAP: LlffHeap = LlffHeap::empty();

pub fn start() {
    // SAFETY: this is called once, before anything is allocated.
    unsafe {
        embedded_alloc::init!(HEAP, 256 * 1024);
    }
}

fn rows(count: usize) -> Tensor<f32, shape![None, 2]> {
    Tensor::from_vec((0..2 * count).map(|i| i as f32).collect(), dims![count, 2]).unwrap()
}

#[function]
fn dense(
    x: &Tensor<f32, shape![None, 2]>,
    w: &Tensor<f32, shape![2, 1]>,
) -> Tensor<f32, shape![None, 1]> {
    (x.matmul(w) - 6.0).relu()
}

type Counter = Variable<u32, shape![]>;

/// What the timer's interrupt adds to, and how many more times.
static TICKING: Mutex<RefCell<Option<(Counter, u32)>>> = Mutex::new(RefCell::new(None));

#[cortex_m_rt::exception]
fn SysTick() {
    interrupt::free(|section| {
        let mut ticking = TICKING.borrow(section).borrow_mut();
        *ticking = ticking.take().filter(|(_, left)| *left > 0).map(|(total, left)| {
            total.assign_add(1);
            (total, left - 1)
        });
    });
}

tests! {
    fn open_axes_compute() {
        assert_eq!(dense(&rows(3), &tensor![[1.0], [1.0]]).to_vec(), [0.0, 0.0, 3.0]);
        assert_eq!(rows(100).sum(axis![0]), tensor![9900.0, 10000.0]);
    }

    fn open_axes_are_checked() {
        assert_eq!(
            rows(3).transpose().try_matmul(rows(4)).unwrap_err().to_string(),
            "matmul: cannot multiply shapes [2, 3] and [4, 2]: the inner sizes 3 and 4 differ"
        );
    }

    fn a_shared_buffer_is_copied_before_a_write_and_freed_with_its_last_owner() {
        let used = HEAP.used();
        let first = rows(100);
        let mut second = first.clone();
        second[[0, 1]] = -1.0;
        assert_eq!((first[[0, 1]], second[[0, 1]]), (1.0, -1.0));
        drop((first, second));
        assert_eq!(HEAP.used(), used);
    }

    fn gradients_reach_a_variable() {
        let weights = Variable::new(tensor![1.0, 2.0]);
        let (loss, grad) = value_and_grad(&weights.read(), |w| (w * w).sum(..));
        weights.assign_sub(grad * 0.25);
        assert_eq!((loss.item(), weights.read()), (5.0, tensor![0.5, 1.0]));
    }

    fn an_interrupt_shares_a_variable() {
        const TICKS: u32 = 500;
        let (total, mut own) = (Variable::new(0_u32), 0);
        interrupt::free(|section| TICKING.borrow(section).replace(Some((total.clone(), TICKS))));
        let mut timer = cortex_m::Peripherals::take().unwrap().SYST;
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(32_000);
        timer.enable_interrupt();
        timer.enable_counter();
        while interrupt::free(|section| TICKING.borrow(section).borrow().is_some()) {
            total.assign_add(1);
            own += 1;
        }
        timer.disable_counter();
        assert_eq!(total.read().item(), own + TICKS);
    }

    fn datasets_batch() {
        let batches = Dataset::from_tensor_slices(rows(3)).batch(2);
        let values = batches.iter().map(|batch| batch.unwrap().to_vec());
        assert!(values.eq([vec![0.0, 1.0, 2.0, 3.0], vec![4.0, 5.0]]));
    }
}
