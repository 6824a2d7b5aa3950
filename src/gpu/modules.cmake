# The modules that the kernel sources compile to. YF_MODULES lists their names; <name>_SOURCE and
# <name>_DEFINITIONS say how to compile each. The number in a name is the bits of a source word.
# YF_MODULES_TEXT is the same list for C, as YF_MODULE(name, blocks, "its definitions").
set(YF_MODULES "")
set(YF_MODULES_TEXT "")

# On NVIDIA, registers are kept few enough for `blocks` to run at once on a processor.
macro(yf_module name source blocks)
  list(APPEND YF_MODULES ${name})
  set(${name}_SOURCE ${CMAKE_CURRENT_LIST_DIR}/kernels/${source}.c)
  set(settings YF_NAME=${name} YF_SOURCE_${source}=1 YF_BLOCKS=${blocks} ${ARGN})
  list(TRANSFORM settings PREPEND -D OUTPUT_VARIABLE ${name}_DEFINITIONS)
  list(TRANSFORM settings REPLACE "(.+)=(.+)" "#define \\1 \\2\\\\n")
  list(JOIN settings "" settings)
  string(APPEND YF_MODULES_TEXT "YF_MODULE(${name}, ${blocks}, \"${settings}\")\n")
endmacro()

# gpu/variants.c counts on the widths of a source following one another.
yf_module(convert8 convert 5 YF_IN=1)
yf_module(convert16 convert 5 YF_IN=2)
foreach(source gather sample separable encode)
  yf_module(${source}8 ${source} 4 YF_IN=1)
  yf_module(${source}16 ${source} 4 YF_IN=2)
endforeach()
yf_module(encode32 encode 4 YF_IN=4)
yf_module(plane_y8 plane 4 YF_IN=1 YF_COMPONENTS=1)
yf_module(plane_y16 plane 4 YF_IN=2 YF_COMPONENTS=1)
yf_module(plane_uv8 plane 4 YF_IN=1 YF_COMPONENTS=2)
yf_module(plane_uv16 plane 4 YF_IN=2 YF_COMPONENTS=2)
yf_module(copy copy 4 YF_IN=4) # these read words of any size
yf_module(filter filter 4 YF_IN=4)
yf_module(warp warp 3 YF_IN=4)
