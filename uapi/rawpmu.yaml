# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)

name: rawpmu
protocol: genetlink-legacy
kernel-policy: per-op
uapi-header: linux/rawpmu_netlink.h

doc: Direct access to the x86-64 performance hardware.

definitions:
  -
    name: recorder
    type: enum
    doc: The kind of branch recorder that the module drives.
    entries: [ none, intel-legacy, intel-arch, amd-v2 ]
  -
    name: timing-cap
    type: flags
    doc: What the recorder knows about a branch beyond its addresses.
    entries: [ mispredict, cycles ]
  -
    name: notice-kind
    type: enum
    doc: What a notice tells.
    entries:
      - claimed
      - released
      - watchdog-paused
      - watchdog-resumed
      - written
      - restored
      - recorder-taken
      - count-disturbed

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

operations:
  list:
    -
      name: caps-get
      doc: What this machine has. Anyone may ask.
      attribute-set: caps
      do:
        reply:
          attributes: [ recorder, depth, filters, timing, no-recorder-reason ]
    -
      name: context-get
      doc: The caller's open contexts, or with CAP_SYS_ADMIN everyone's.
      attribute-set: context
      dump:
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
