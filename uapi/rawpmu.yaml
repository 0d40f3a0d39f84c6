# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)

name: rawpmu
protocol: genetlink-legacy
kernel-policy: split
uapi-header: linux/rawpmu_netlink.h

doc: Direct access to the performance hardware.

definitions:
  -
    name: recorder
    type: enum
    doc: The kind of branch recorder that the module drives.
    entries: [ none, intel-legacy, intel-arch, amd-v2, power-bhrb ]
  -
    name: timing-cap
    type: flags
    doc: What the recorder knows about a branch beyond its addresses.
    entries: [ mispredict, cycles ]
  -
    name: claim-state
    type: flags
    doc: The claim keeps perf off the PMU, except where it is only advisory.
    entries: [ held, watchdog-paused, advisory ]
  -
    name: notice-kind
    type: enum
    doc: What a notice is about.
    entries:
      - claimed
      - released
      - watchdog-paused
      - watchdog-resumed
      - written
      - restored
      - recorder-taken
      - count-disturbed
  -
    name: readout
    type: enum
    doc: How a drain of many branches is read. A CPU on which XSAVES failed reads MSRs.
    entries: [ msr, xsaves, xsaves-failed ]

attribute-sets:
  -
    name: caps
    attributes:
      -
        name: recorder
        type: u32
        enum: recorder
      -
        name: depth
        type: u32
        doc: The longest history.
      -
        name: filters
        type: u32
        doc: The RAWPMU_BRANCH_* bits that the recorder has.
      -
        name: timing
        type: u32
        enum: timing-cap
      -
        name: no-recorder-reason
        type: string
      -
        name: claim
        type: u32
        enum: claim-state
      -
        name: readout
        type: u32
        enum: readout
      -
        name: filter-choice
        type: u32
        multi-attr: true
        doc: If present, the kinds of branch in a filter must be exactly one of these.
  -
    name: context
    attributes:
      -
        name: pad
        type: pad
      -
        name: id
        type: u64
      -
        name: pid
        type: u32
        doc: The opener; 0 if it is gone or outside the caller's PID namespace.
      -
        name: uid
        type: u32
      -
        name: comm
        type: string
      -
        name: threads
        type: u32
      -
        name: filter
        type: u32
        doc: RAWPMU_BRANCH_*. Present if the context traces, like the rest.
      -
        name: depth
        type: u32
      -
        name: ring-size
        type: u32
      -
        name: records
        type: u64
      -
        name: lost
        type: u64
      -
        name: claim
        type: u32
        enum: claim-state
        doc: Has watchdog-paused only in the context that paused it.
      -
        name: kept
        type: flag
        doc: This is the module's own context, which holds the kept writes.
  -
    name: notice
    attributes:
      -
        name: pad
        type: pad
      -
        name: kind
        type: u32
        enum: notice-kind
      -
        name: time-ns
        type: u64
        doc: CLOCK_MONOTONIC.
      -
        name: context
        type: u64
      -
        name: pid
        type: u32
        doc: In the initial PID namespace, since all listeners get one message.
      -
        name: comm
        type: string
      -
        name: cpu
        type: u32
      -
        name: address
        type: u32
        doc: A register, which was "before" and is now "after".
      -
        name: before
        type: u64
      -
        name: after
        type: u64
      -
        name: lost
        type: u32
        doc: How many notices were dropped just before this one.
  -
    name: msr-op
    attributes:
      -
        name: pad
        type: binary
        doc: Ignored. A sender may use it to align the values.
      -
        name: address
        type: u32
      -
        name: value
        type: u64
        doc: Makes the access a write.
      -
        name: preserve
        type: u64
        doc: Bits that the write leaves as they are.
      -
        name: known-bits
        type: flag
        doc: Write only those bits that the built-in allowlist has on each CPU.
      -
        name: no-read-back
        type: flag
        doc: Succeed even if the register does not hold the value afterwards.
      -
        name: no-undo
        type: flag
        doc: Never read the write back or undo it, as for a mailbox. Needs keep.
  -
    name: msr-result
    attributes:
      -
        name: pad
        type: pad
      -
        name: cpu
        type: u32
      -
        name: value
        type: u64
        multi-attr: true
        doc: What each access found; for a write, the value before it.
  -
    name: msr
    attributes:
      -
        name: cpu
        type: u32
        multi-attr: true
      -
        name: op
        type: nest
        nested-attributes: msr-op
        multi-attr: true
      -
        name: keep
        type: flag
        doc: Act on the module's own context, which outlasts this socket.
      -
        name: result
        type: nest
        nested-attributes: msr-result
        multi-attr: true
  -
    name: held
    attributes:
      -
        name: pad
        type: pad
      -
        name: context
        type: u64
      -
        name: kept
        type: flag
      -
        name: cpu
        type: u32
      -
        name: address
        type: u32
      -
        name: value
        type: u64
        doc: What it holds now.
      -
        name: original
        type: u64
      -
        name: claims
        type: flag
        doc: It is a PMU register, so its context has the claim.
      -
        name: written
        type: u64
        doc: What the last write left in it.
      -
        name: overwritten
        type: flag
        doc: Something else has changed written bits since. Never set for a counter.
      -
        name: offline
        type: flag
        doc: Its CPU is offline, and gets the value when it is back.
  -
    name: event
    attributes:
      -
        name: pad
        type: pad
      -
        name: config
        type: u64
        doc: The selector without its mode, enable and interrupt bits.
      -
        name: config1
        type: u64
        doc: The value of its offcore or front-end register.
      -
        name: general
        type: u32
        doc: The general counters that may count it. Without this and fixed, any.
      -
        name: fixed
        type: u32
      -
        name: exclude-user
        type: flag
      -
        name: exclude-kernel
        type: flag
      -
        name: offcore
        type: flag
        doc: With unchecked, for an event that the module does not know; like frontend.
      -
        name: frontend
        type: flag
      -
        name: core-type
        type: u32
        checks:
          max: 255
        doc: Count only on hybrid cores of this type, as core-get gives it.
      -
        name: second-code
        type: u16
        doc: With offcore, the unit mask and event code that read MSR 0x1A7.
  -
    name: count
    attributes:
      -
        name: pad
        type: pad
      -
        name: cpu
        type: u32
        multi-attr: true
        doc: None means every CPU.
      -
        name: event
        type: nest
        nested-attributes: event
        multi-attr: true
      -
        name: unchecked
        type: flag
        doc: Skip the module's masks and its tables of counter constraints. Needs CAP_SYS_RAWIO.
      -
        name: value
        type: u64
        multi-attr: true
        doc: The total of each event, in their order.
      -
        name: running-ns
        type: u64
        multi-attr: true
        doc: The part of time-ns on cores that have each event.
      -
        name: time-ns
        type: u64
        doc: How long the CPUs were counted, summed.
      -
        name: disturbed
        type: u32
        doc: Bit N if someone else used event N's registers.
  -
    name: arch-event
    attributes:
      -
        name: name
        type: string
      -
        name: config
        type: u32
      -
        name: fixed
        type: u16
        doc: The fixed counters that count it too.
      -
        name: bit
        type: u8
        doc: Its place in CPUID's list.
      -
        name: present
        type: u8
  -
    name: core
    attributes:
      -
        name: pad
        type: pad
      -
        name: index
        type: u32
      -
        name: vendor
        type: u32
        doc: 0 for Intel, 1 for AMD.
      -
        name: version
        type: u32
        doc: Intel's perfmon version. For AMD 0 is legacy, 1 PerfCtrCore, 2 PerfMonV2.
      -
        name: core-type
        type: u32
        doc: On a hybrid 0x40 for big cores, 0x20 for Atom, 0x21 for low-power Atom; otherwise 0.
      -
        name: general
        type: u32
        doc: Bit N for general counter N.
      -
        name: general-width
        type: u32
      -
        name: fixed
        type: u32
      -
        name: fixed-width
        type: u32
      -
        name: offcore0-bits
        type: u64
        doc: Valid in MSR 0x1A6; 0 if it is absent or unknown.
      -
        name: offcore1-bits
        type: u64
      -
        name: frontend-bits
        type: u64
      -
        name: event
        type: nest
        nested-attributes: arch-event
        multi-attr: true
      -
        name: common-events
        type: u64
        doc: On Arm, bit N if the ID registers list event N.
      -
        name: extended-events
        type: u64
        doc: The same for event 0x4000 + N.

operations:
  list:
    -
      name: caps-get
      doc: What this machine has. Anyone may ask.
      attribute-set: caps
      do:
        reply:
          attributes: [ recorder, depth, filters, timing, no-recorder-reason, claim, readout,
                        filter-choice ]
    -
      name: context-get
      doc: The caller's open contexts, or with CAP_SYS_ADMIN everyone's.
      attribute-set: context
      dump:
        pre: rawpmu-nl-dump-start
        reply:
          attributes:
            - id
            - pid
            - uid
            - comm
            - threads
            - filter
            - depth
            - ring-size
            - records
            - lost
            - claim
            - kept
    -
      name: notice
      doc: A claim, a register write or a takeover.
      attribute-set: notice
      mcgrp: monitor
      event:
        attributes: [ kind, time-ns, context, pid, comm, cpu, address, before, after, lost ]
    -
      name: msr-batch
      doc: |
        Each CPU in turn runs every access, with interrupts off. A batch that
        fails has undone its writes. Writes last until the socket closes. One
        that cannot be undone, as to a mailbox, needs keep. Needs CAP_SYS_RAWIO.
      attribute-set: msr
      do:
        request:
          attributes: [ cpu, op, keep ]
        reply:
          attributes: [ result ]
    -
      name: msr-restore
      doc: Undo this socket's writes, or the kept ones. Needs CAP_SYS_RAWIO.
      attribute-set: msr
      do:
        request:
          attributes: [ keep ]
    -
      name: held-get
      doc: |
        The registers that are changed now. Needs CAP_SYS_RAWIO, and
        CAP_SYS_ADMIN for those of other users.
      attribute-set: held
      dump:
        pre: rawpmu-nl-held-get-start
        reply:
          attributes:
            - context
            - kept
            - cpu
            - address
            - value
            - original
            - claims
            - written
            - overwritten
            - offline
    -
      name: count-start
      doc: Count events on some CPUs until count-end or the socket closes. Needs CAP_PERFMON.
      attribute-set: count
      do:
        request:
          attributes: [ cpu, event, unchecked ]
    -
      name: count-get
      doc: This socket's counts on one CPU, or summed over all.
      attribute-set: count
      do:
        request:
          attributes: [ cpu ]
        reply:
          attributes: [ value, running-ns, time-ns, disturbed ]
    -
      name: count-end
      doc: Undo this socket's count-start.
      attribute-set: count
      do: {}
    -
      name: core-get
      doc: The counters and architectural events of each kind of core. Anyone may ask.
      attribute-set: core
      dump:
        pre: rawpmu-nl-dump-start
        reply:
          attributes:
            - index
            - vendor
            - version
            - core-type
            - general
            - general-width
            - fixed
            - fixed-width
            - offcore0-bits
            - offcore1-bits
            - frontend-bits
            - event
            - common-events
            - extended-events

mcast-groups:
  list:
    -
      name: monitor
