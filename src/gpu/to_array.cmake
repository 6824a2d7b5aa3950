# Writes to OUT a C file that defines the string NAME as the text of the file IN. It is a list of
# characters, since MSVC takes no literal so long.
file(READ ${IN} digits HEX)
string(REGEX REPLACE "(................................)" "\\1\n" digits "${digits}")
string(REGEX REPLACE "([0-9a-f].)" "'\\\\x\\1'," digits "${digits}")
file(WRITE ${OUT} "const char ${NAME}[] = {\n${digits}0};\n")
