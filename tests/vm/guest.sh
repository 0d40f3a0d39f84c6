# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Boots the guest, relays its streams and judges the run. Sourced by "run",
# which sets the options and paths. "init" describes the control protocol.

# Seconds for booting, and for the checks after the command, on a busy host.
OVERHEAD_LIMIT=600

# What a healthy kernel never prints, at the start of a console line.
KERNEL_TROUBLE='^(\[[ 0-9.]+\] )?(watchdog: |NMI watchdog: |\S+ )?('
KERNEL_TROUBLE+='BUG[: ]|kernel BUG|Oops|UBSAN:|Kernel panic|unchecked MSR access|'
KERNEL_TROUBLE+='general protection fault(,|:)|Watchdog detected|NMI received for unknown)|'
# But not that pseries' NVRAM is blank, which it always is.
KERNEL_TROUBLE+='^(\[[ 0-9.]+\] )?(WARNING: ?([^n ]|n[^v])|INFO: (task|trying|possible)|kmemleak: unref)'

KERNEL_ARGS=(
	loglevel=5 oops=panic panic=-1 printk.devkmsg=on
	# A host that starves the guest is no fault of the kernel. The time
	# limit catches real hangs.
	nosoftlockup rcupdate.rcu_cpu_stall_suppress=1 no_timer_check tsc=reliable
	# Here, because debug has no sysfs files for built-in parameters.
	msr.allow_writes=on suspend.pm_test_delay=0
)

# Turns off what only costs time under emulation, or what debug does not have.
DEBIAN_ARGS=(
	mitigations=off cryptomgr.notests init_on_alloc=0 audit=0 acpi=noirq rodata=off
	"lsm=lockdown,yama" sysctl.kernel.hung_task_timeout_secs=0
)

# Slow to start, and of no use in the guest.
SKIPPED_INITCALLS=(
	blacklist_init blake2s_mod_init crypto_kdf108_init ftrace_check_for_weak_functions
	i8042_init init_encrypted init_evm init_ima init_zswap jent_mod_init
	load_system_certificate_list load_uefi_certs trace_eval_init
)

# Under the checkers, these take longer than all the rest of the boot. The first
# leads to ACPI's routing of PCI interrupts, which virtio does not use.
SKIPPED_DEBUG_INITCALLS=(pci_subsys_init param_sysfs_builtin_init slab_late_init trace_eval_init)

kernel_command_line()
{
	local IFS=,

	printf '%s ' "console=${terminal-ttyS0}" "${KERNEL_ARGS[@]}"
	if [ "$kernel" = debug ]; then
		printf '%s ' "initcall_blacklist=${SKIPPED_DEBUG_INITCALLS[*]}"
	else
		printf '%s ' "${DEBIAN_ARGS[@]}" "initcall_blacklist=${SKIPPED_INITCALLS[*]}"
	fi
	printf '%s' "$append"
}

# Quotes for the guest's shell, which knows no $'...'.
quote()
{
	local word

	for word; do
		printf " '%s'" "${word//\'/\'\\\'\'}"
	done
}

write_job()
{
	local system_path=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
	local build=build user_path=:$PATH

	# The programs in the host's other folders are for another processor.
	if [ "$architecture" != amd64 ]; then
		build=build/$architecture user_path=''
		echo "foreign_usr=$(quote "$boot_files/root/usr" | tail -c +2)"
	fi
	echo "export$(quote "PATH=$ROOT/$build/bin:$system_path$user_path" "RAWPMU_VM_BUILD=$build" \
		"HOME=${HOME:-/root}" "TERM=${TERM:-dumb}" TMPDIR=/run/tmp \
		"MODPROBE_OPTIONS=-d \"$kernel_dir\"" "RAWPMU_CACHE=$CACHE" "RAWPMU_KO=$module" \
		"RAWPMU_VM_CPU=$model" "RAWPMU_VM_CPU_FULL=$cpu" "RAWPMU_VM_KERNEL=$kernel")"
	echo "workdir=$(quote "$(pwd -P)" | tail -c +2)"
	echo "load_module=$load_module"
	echo "set --$(quote "${command[@]}")"
}

make_initramfs()
{
	write_job >"$state/job"
	install -m 755 "$VM/init" "$state/init"
	{
		cat "$boot_files/busybox.cpio" "$kernel_dir/early.cpio"
		printf '%s\n' init job | cpio --quiet -o -H newc -R 0:0 -D "$state"
	} >"$state/initramfs"
}

# Sets $emulator to QEMU and the arguments that describe the machine.
choose_emulator()
{
	local path

	if [ "$architecture" = amd64 ]; then
		emulator=("$qemu" -L "$boot_files" -machine "pc,accel=tcg" -cpu "$qemu_cpu"
			-global PIIX4_PM.acpi-root-pci-hotplug=off
			-global PIIX4_PM.acpi-pci-hotplug-with-bridge-support=off)
		return
	fi
	emulator=("$qemu/qemu-system-${machine[0]}" -accel tcg "${machine[@]:1}")
	for path in "$ROOT" "$CACHE" "$(pwd -P)"; do
		[[ $path/ != /usr/* ]] || die "$path is below /usr, where this guest has its own files"
	done
}

# QEMU's stdin is the command's, and its stdout is held open only so that the
# control pipe ends when QEMU does. Output goes to files, because QEMU would
# drop what a slow reader had not yet taken when the guest ends.
start_qemu()
{
	local share=security_model=none,multidevs=remap dir=${state//,/,,} workdir name
	local ports=() bus=''

	workdir=$(pwd -P)
	for name in stdin stdout stderr control; do
		ports+=(-device "virtserialport,chardev=$name,name=$name")
	done
	[[ ${emulator[*]} != *id=bridge* ]] || bus=,bus=bridge
	mkfifo "$state"/{stdin,control.in,control.out}

	# A background job that reads its terminal should see the end, not stop.
	(trap '' TTIN; exec setpriv --pdeathsig KILL cat) <&0 >"$state/stdin" 2>/dev/null &
	stdin_pid=$!

	setpriv --pdeathsig KILL "${emulator[@]}" -nodefaults -no-user-config -display none \
		-no-reboot -m "$memory" -smp "$smp,threads=$threads" \
		-kernel "$kernel_dir/vmlinux" -initrd "$state/initramfs" \
		-append "$(kernel_command_line)" \
		-chardev "file,id=console,path=${console//,/,,}" -serial chardev:console \
		-fsdev "local,id=root,path=/,readonly=on,$share" \
		-fsdev "local,id=workdir,path=${workdir//,/,,},$share" \
		-device "virtio-9p-pci,fsdev=root,mount_tag=root$bus" \
		-device "virtio-9p-pci,fsdev=workdir,mount_tag=workdir$bus" \
		-chardev stdio,id=stdin,signal=off \
		-chardev "file,id=stdout,path=$dir/stdout" \
		-chardev "file,id=stderr,path=$dir/stderr" \
		-chardev "pipe,id=control,path=$dir/control" \
		-device "virtio-serial-pci,max_ports=5$bus" "${ports[@]}" \
		<"$state/stdin" >"$state/control.out" 2>"$state/qemu.log" &
	qemu_pid=$!
	exec {control}<"$state/control.out"
}

# Copies a growing file to stdout until QEMU has ended. A reader that goes away
# ends the run at the next write, as SIGPIPE would end the command.
relay()
{
	tail -c +1 -f -s 0.05 --pid="$qemu_pid" "$1" 2>/dev/null | {
		cat 2>/dev/null || echo "cut $?" 1<>"$state/control.out"
	} || true
}

stop_qemu()
{
	kill -KILL "$qemu_pid" "$stdin_pid" 2>/dev/null || true
	wait "$qemu_pid" "$stdin_pid" 2>/dev/null || true
}

clean_up()
{
	[ -z "${qemu_pid-}" ] || stop_qemu
	rm -rf "$state"
}

# Follows the guest until its end. Sets $status, or $failure.
supervise()
{
	local phase="while booting" limit=$OVERHEAD_LIMIT word rest result

	while :; do
		result=0
		read -r -u "$control" -t "$((limit ? limit : 1 << 30))" word rest || result=$?
		if ((result > 128)); then
			failure="the guest hung $phase (time limit: $limit s)"
			echo dump 1<>"$state/control.in"
			read -r -u "$control" -t 10 word || true
			return
		elif ((result)); then
			failure="the guest was lost $phase"
			return
		fi
		case $word in
		started) phase="while running the command" limit=$timeout ;;
		exit) phase="after the command had ended" limit=$OVERHEAD_LIMIT status=$rest ;;
		fail) failure=$rest ;;
		cut) status=$rest; return ;;
		done) return ;;
		esac
	done
}

# The console can end within a line, which awk completes.
judge()
{
	local first

	first=$(grep -anE -m 1 "$KERNEL_TROUBLE" "$console" | tr -d '\r') || true
	if [ -n "$first" ]; then
		tail -n "+${first%%:*}" "$console" | tr -d '\r' | awk 'NR <= 200' >&2
		[ -z "$failure" ] || progress "$failure"
		die "the kernel reported a fault: ${first#*:}"
	elif [ -n "$failure" ]; then
		tail -n 100 "$console" | tr -d '\r' | awk 1 - "$state/qemu.log" >&2
		die "$failure"
	fi
}

run_guest()
{
	local relays=() emulator

	choose_emulator
	state=$(mktemp -d -t rawpmu-vm.XXXXXX) || die "cannot make a temporary directory"
	trap clean_up EXIT
	console=${console:-$state/console}
	: >"$console" || die "cannot write the console to $console"
	touch "$state/stdout" "$state/stderr"
	make_initramfs
	start_qemu
	relay "$state/stdout" &
	relays+=($!)
	relay "$state/stderr" >&2 &
	relays+=($!)

	status='' failure=''
	supervise
	stop_qemu
	qemu_pid=''
	wait "${relays[@]}"
	judge
	exit "$status"
}
