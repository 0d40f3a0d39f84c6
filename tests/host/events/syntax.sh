#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Raw codes, terms, modifiers and lists.

# shellcheck source=tests/host/events/common.sh
. "$ROOT/tests/host/events/common.sh"

on=(--cpu GenuineIntel-6-5E-3)
encodes 'r20c4,R0x01C2, r5300c0' '0x20c4 0x1c2 0xc0'
encodes cpu/event=0xc2,umask=1,cmask=16,inv,edge/ 0x108401c2
encodes 'CPU/Event=0xB7, UMask=0x01, offcore_rsp=0x10001/' 0x1b7:0x10001
encodes cpu/config=0x1b7,config1=0x10002/,cpu/r1c6,frontend=0x11/ '0x1b7:0x10002 0x1c6:0x11'
encodes cpu/uops_retired.stall_cycles,cmask=3,inv=0/ 0x30002c2
shows cpu/LLC-loads,cmask=1/ .second_config 0x10001bb
shows cpu/event=0xbb,umask=1,offcore_rsp=1/ .msrs '["0x1a7"]'
shows "cpu/event=0xc0,name=Mine/u,cpu/r3c,name='a,b/c'/,cycles:k" .event 'Mine a,b/c cycles:k'

modes='(if .user then "u" else "" end) + (if .kernel then "k" else "" end)'
shows cycles,cycles:u,cycles:K,cycles:uk,r3c:u,cpu/r3c/k,cpu/r3c/:u "$modes" 'uk u k uk u k u'
shows '{cycles,cpu/event=0xc0,umask=0/,branches:k}:u,cycles' "$modes" 'u u k uk'

refuses '' 'empty name'
refuses cycles,,instructions 'empty name'
refuses :u 'name is missing'
refuses cycles:pp 'for sampling'
refuses cycles:h 'only u and k'
refuses cycles:u=0:k=0 'count nothing'
refuses '{cycles' 'closing } is missing'
refuses cpu/event=0xc0 'closing / is missing'
refuses cpu/event=0xc0/x "'x' is not a modifier"
refuses cpu/event=c0/ 'event=c0 is not a number'
refuses cpu/event=-1/ 'not a number'
refuses cpu/event=0x1c0/ 'too large: the most is 0xff'
refuses cpu/event=1,cmask=256/ 'too large'
refuses cpu/event=1,event=2/ 'set twice'
refuses cpu/event/ 'needs a value'
refuses cpu/umask=1/ 'needs event='
refuses cpu/event=1,umsk=1/ "unknown term 'umsk'.* umask,"
refuses cpu/event=0xc0,offcore_rsp=1/ 'does not read offcore_rsp'
refuses cpu/event=0x2a,umask=1,offcore_rsp=1/ 'does not read offcore_rsp'
refuses cpu/event=0xb7,umask=1,frontend=1/ 'does not read frontend'
refuses cpu/ref-cycles,inv/ 'only a fixed counter'
refuses cpu_atom/r3c/ "no core PMU 'cpu_atom'"
refuses r10000000000000000 'no such name'
refuses "$(printf 'x%.0s' {1..300})" 'longer than 255'
refuses $'\e[2J' 'no such name'
expect_no_match err $'\e'

on=(--cpu alderlake)
encodes instructions,cpu/cycles/ 'cpu_core/0xc0 cpu_atom/0xc0 cpu_core/0x3c cpu_atom/0x3c'
encodes cpu_atom/branches/,cpu_core/r20c4/,slots 'cpu_atom/0xc4 cpu_core/0x20c4 cpu_core/0x400'
shows LLC-loads '[.config, .second_config]' '["0x12a","0x12b"] ["0x1b7","0x2b7"]'
refuses r20c4 'write cpu_core/r20c4/ or cpu_atom/r20c4/'
refuses cpu/event=0xc4/ 'write cpu_core/'
refuses cpu_atom/slots/ 'on cpu_atom'

on=(--cpu zen4)
encodes cpu/event=0x1d0,umask=0x12/ 0x1000012d0
refuses cpu/event=1,offcore_rsp=1/ "unknown term 'offcore_rsp'"

# On an unlisted model the user knows best.
on=(--cpu GenuineIntel-6-FD)
shows cpu/event=0x2a,umask=1,offcore_rsp=0x10001/ .second_config 0x12b
shows cpu/event=0x77,umask=1,offcore_rsp=0x10001/ .msrs '["0x1a6"]'
encodes cpu/event=0xc4,umask=0x101/ 0x100000001c4

# One bad event does not hide the others.
expect_status 1 rawpmu encode --cpu skylake nonesuch cycles
expect_match out '^cycles'
expect_error 2 'no event given' rawpmu encode
