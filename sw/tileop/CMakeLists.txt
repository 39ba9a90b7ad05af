file(GLOB sources CONFIGURE_DEPENDS api/*.cpp lower/*.cpp)
add_library(pto_tileop STATIC ${sources})
target_compile_options(pto_tileop PRIVATE -O1)
target_link_libraries(pto_tileop PUBLIC pto_options pto_asm)
# Kernels include <common/pto_tileop.hpp>.
target_include_directories(pto_tileop PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
add_dependencies(pto_tileop pto_generated)

# build/pto-c++ is the host compiler with what a kernel's source needs.
set(libraries "")
foreach(library pto_kernels pto_tileop pto_asm pto_elf pto_isa pto_base)
  string(APPEND libraries " '$<TARGET_FILE:${library}>'")
endforeach()
file(GENERATE OUTPUT ${CMAKE_BINARY_DIR}/pto-c++ CONTENT
"#!/bin/sh
case \" $* \" in
  *' -c '* | *' -E '* | *' -S '* | *' -fsyntax-only '*) ;;
  *) set -- \"$@\"${libraries} -lfmt -lz ;;
esac
exec \"\${CXX:-${CMAKE_CXX_COMPILER}}\" -std=c++20 -I'${PTO_ROOT}' -I'${CMAKE_CURRENT_SOURCE_DIR}' \\
  -isystem '${PTO_GENERATED}' \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
