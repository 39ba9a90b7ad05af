# A byte in front of _start.

    .text
    .fill 2 - BROKEN, 1, 0

#@ rule entry-misaligned
    .p2align 1
