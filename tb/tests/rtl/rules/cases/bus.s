# An error response, to each kind of access.

#@ rule bus-error
#@ says the access at 0x80000
#@ bus-error 0x80000
    C.BSTART.STD FALL
    hl.liu 0x80000, ->a0
    BSTART.TLOAD U8
    C.B.DIMI 64, ->lb0
    B.IOT mask=1111, last, ->t<128B>
    B.IOR [a0, zero], []

#@ rule bus-error
#@ says the access at 0x80000
#@ bus-error 0x80000
    C.BSTART.STD FALL
    hl.liu 0x80000, ->a0
    BSTART.TLOAD U8
    C.B.DIMI 64, ->lb0
    B.IOT mask=1111, last, ->t<128B>
    BSTART.TSTORE U8
    B.IOT t#1, mask=1111, last
    B.IOR [a0, zero], []
