#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What rustc makes of some functions, in both of its manglings, comes back as they were written.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

cat >shop.rs <<'EOF'
macro_rules! mark {
    () => { unsafe { std::arch::asm!("syscall", inout("rax") 110 => _, out("rcx") _, out("r11") _) } };
}

mod cart {
    pub struct Cart;
    impl Cart { pub fn add(&self) { mark!() } }
    impl Drop for Cart { fn drop(&mut self) { mark!() } }
    pub fn weigh<T>(_: T) { mark!() }
}

fn main() {
    let cart = cart::Cart;
    cart.add();
    cart::weigh((1u8, "a"));
}
EOF

# named RUSTC-ARGUMENT...
named()
{
	rustc -C target-feature=+crt-static "$@" shop.rs
	stepped trace --json -e getppid -o trace.json -- ./shop
	marks trace.json '.ip_sym | sub("\\+0x[0-9a-f]+$"; "")' | paste -sd '|'
}

drop='<shop::cart::Cart as core::ops::drop::Drop>::drop'
expect_equal "the legacy names" "$(named)" "shop::cart::Cart::add|shop::cart::weigh|$drop"
expect_equal "the v0 names" "$(named -C symbol-mangling-version=v0)" \
	"<shop::cart::Cart>::add|shop::cart::weigh::<(u8, &str)>|$drop"
