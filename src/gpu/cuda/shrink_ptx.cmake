# Writes the PTX file IN to OUT at under half its size: without comments and spare white space,
# and with short names.
file(READ ${IN} ptx)
string(REGEX REPLACE "//[^\n]*" "" ptx "${ptx}")
string(REGEX REPLACE "[ \t]+" " " ptx "${ptx}")
string(REGEX REPLACE "[ \n]*\n[ \n]*" "\n" ptx "${ptx}")
string(REPLACE ", " "," ptx "${ptx}")
string(REGEX REPLACE "_ZZ[0-9]+[a-z_0-9]+E[0-9]+" "_" ptx "${ptx}") # shared variables
set(registers r rd rs f fd p)
set(letters R D S F G P)
foreach(register letter IN ZIP_LISTS registers letters)
  string(REGEX REPLACE "%${register}([0-9<])" "${letter}\\1" ptx "${ptx}")
endforeach()
string(REPLACE ";\n" ";" ptx "${ptx}")
file(WRITE ${OUT} "${ptx}")
