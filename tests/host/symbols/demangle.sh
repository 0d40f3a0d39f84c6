#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# C++ and Rust names in each output, and symbols that are made to exhaust a demangler.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

# named SYMBOL...: traces a program with a mark in each of those functions, and prints their names.
named()
{
	local symbol

	{
		echo '.globl _start; _start:'
		printf 'call "%s"\n' "$@"
		# shellcheck disable=SC2016
		echo 'mov $60, %eax; xor %edi, %edi; syscall'
		for symbol; do
			echo "\"$symbol\": mov \$110, %eax; syscall; ret"
		done
	} | gcc -x assembler -static -nostdlib -o program -
	stepped trace --json -o trace.json -- ./program
	marks trace.json '.ip_sym | rtrimstr("+0x7")'
}

# doubling FIRST: 30 types, each a template of the last one twice. FIRST is the template's number.
doubling()
{
	local digits=({0..9} {A..Z}) digit

	printf 1AIiiE
	for digit in "${digits[@]:$1+1:30}"; do
		printf 'S%s_IS%s_S%s_E' "$1" "$digit" "$digit"
	done
}

cat >pairs <<'EOF'
_ZN5outer5inner4openEPKci outer::inner::open
_ZN12_GLOBAL__N_14workEv (anonymous namespace)::work
_ZNSt6vectorIiSaIiEE9push_backERKi std::vector<int, std::allocator<int> >::push_back
_Zli3_kmy operator"" _km
_ZN4FileD1Ev File::~File
_Z4coldv.cold cold
_ZNSt8_Rb_treeIiiSt9_IdentityIiESt4lessIiESaIiEE8_M_eraseEPSt13_Rb_tree_nodeIiE std::_Rb_tree<int, int, std::_Identity<int>, std::less<int>, std::allocator<int> >::_M_erase
_ZN3std2fs4File4open17h0123456789abcdefE std::fs::File::open
_ZN3std2io4copy17h0123456789abcdefE.llvm.1234 std::io::copy
_ZN35_$LT$a..B$u20$as$u20$core..Drop$GT$4drop17hfedcba9876543210E <a::B as core::Drop>::drop
_RNvNtCs1234_4mine4part4read mine::part::read
_RINvCs1234_4mine4sendRShE mine::send::<&[u8]>
_RNvCs1234_4mineu7caf_dma mine::café
_Zero _Zero
_Read _Read
EOF
mapfile -t symbols < <(cut -d ' ' -f 1 pairs)
cut -d ' ' -f 2- pairs >wanted
named "${symbols[@]}" >got
expect_same got wanted

stepped record -o names.rp -- ./program
RAWPMU_DEMANGLE=0 rawpmu trace --step --json -o trace.json -- ./program
expect_equal "the symbols as they are" "$(marks trace.json '.ip_sym | rtrimstr("+0x7")')" \
	"$(cut -d ' ' -f 1 pairs)"
rm program
rawpmu report --json names.rp >report.json
marks report.json '.ip_sym | rtrimstr("+0x7")' >got
expect_same got wanted
rawpmu report names.rp >text
expect_match text ' -> std::vector<int, std::allocator<int> >::push_back\+0x0$'
expect_match text ' -> operator\\"\\" _km\+0x0$'
rawpmu export --to dot -o names.dot names.rp
dot -Tjson names.dot | jq -r '.. | .text? // empty' >labels
expect_match labels '^<a::B as core::Drop>::drop'
expect_match labels '^operator\\?"\\?" _km'

echo "a compiler's own symbols, with a version, and through the PLT"
cat >library.cc <<'EOF'
namespace shop { template <class T> struct Cart { static long add(T); }; }
template <class T> long shop::Cart<T>::add(T)
{
	long result = 110;
	asm volatile("syscall" : "+a"(result) : : "rcx", "r11");
	return result;
}
#ifdef LIBRARY
template struct shop::Cart<char *>;
#else
extern template struct shop::Cart<char *>;
extern "C" void _start() { shop::Cart<char *>::add(0); asm("syscall" : : "a"(60), "D"(0)); }
#endif
EOF
g++ -DLIBRARY -shared -fPIC -nostdlib -Wl,--default-symver -o library.so library.cc
g++ -nostdlib -Wl,-z,now -o user library.cc ./library.so
stepped trace --json -e getppid -o trace.json -- ./user
expect_equal "the call" "$(marks trace.json '.branches[0] | .from_sym + " " + .to_sym')" \
	'shop::Cart<char*>::add@plt+0x0 shop::Cart<char*>::add+0x0'

echo "a name of 10 GB is cut"
named "_Z1fI$(doubling 0)Evv" _Z5afterv >got
expect_match got '^f<A<int, int>, A<A<int, int>, A<int, int> >, .*\.\.\.$'
expect_equal "the lengths" "$(awk '{ print length }' got | xargs)" '4000 5'

echo "endless work, and deep nesting, leave the symbol as it is"
for symbol in "_Z1fIDp1BI$(doubling 1)EEvv" _RNvMINvC1a1bFGzzzzzzzzzz_EuEu1f \
	"_Z1fI$(printf 'P%.0s' {1..3000})iEvv" "_RINvC1a1f$(printf 'R%.0s' {1..3000})uE" _RNvB_1f; do
	expect_equal "the name" "$(named "$symbol")" "$symbol"
done
