# The matchers and decompressors, each as a target called library::NAME.
#
# Static linking shortens start-up, since loading one shared library takes a fortieth of a small
# run. It also embeds libstdc++, so the program runs on systems that lack GCC 16's.
option(LOGCRUNCH_STATIC_LIBRARIES
  "Link libstdc++, the matchers and the decompressors statically" ON)

include(GNUInstallDirs)

if(LOGCRUNCH_STATIC_LIBRARIES)
  # Shared libraries such as oneTBB load the system's libstdc++. If this copy's symbols were
  # exported, they would replace some of that one's, and its initialization would crash.
  add_link_options(-static-libstdc++ LINKER:--exclude-libs,libstdc++.a LINKER:--gc-sections)
endif()

# The dynamic loader searches libraries in link order, and nearly all symbols are in libstdc++ and
# libc. Link this after the static libraries and before the shared ones.
add_library(library::standard INTERFACE IMPORTED)
target_link_libraries(library::standard INTERFACE
  $<$<BOOL:${LOGCRUNCH_STATIC_LIBRARIES}>:-l:libstdc++.a>
  -Wl,--push-state,--no-as-needed -l:libstdc++.so.6 -l:libc.so.6 -Wl,--pop-state)

# Installs the licence notice of the Debian package PACKAGE as copyright-NAME.
function(install_licence_notice name package)
  install(CODE "
    file(REAL_PATH /usr/share/doc/${package}/copyright notice)
    cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${CMAKE_INSTALL_DOCDIR}\" OUTPUT_VARIABLE directory)
    file(INSTALL \${notice} DESTINATION \${directory} RENAME copyright-${name} OPTIONAL)")
endfunction()

# Defines library::NAME from libLIBRARY and the directory of HEADER. PACKAGE is the Debian package
# whose licence notice is installed beside a program that embeds the library. With SHARED after
# these, the library is never embedded.
function(define_library name library header package)
  if(LOGCRUNCH_STATIC_LIBRARIES AND NOT SHARED IN_LIST ARGN)
    set(library lib${library}.a)
    install_licence_notice(${name} ${package})
  endif()
  find_library(library_path ${library} NO_CACHE)
  if(NOT library_path)
    message(FATAL_ERROR "Cannot find the library ${library}; install ${package}. On a system "
                        "without static libraries, configure with -DLOGCRUNCH_STATIC_LIBRARIES=OFF.")
  endif()
  find_path(include_directory ${header} PATH_SUFFIXES hs NO_CACHE REQUIRED)
  add_library(library::${name} INTERFACE IMPORTED)
  target_link_libraries(library::${name} INTERFACE ${library_path})
  target_include_directories(library::${name} INTERFACE ${include_directory})
endfunction()

# Vectorscan is Hyperscan's port to other processors.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  define_library(hyperscan hs hs.h libhyperscan-dev)
else()
  define_library(hyperscan hs hs.h libvectorscan-dev)
endif()
define_library(pcre2 pcre2-8 pcre2.h libpcre2-dev)
define_library(maxminddb maxminddb maxminddb.h libmaxminddb-dev)
define_library(isal isal isa-l.h libisal-dev SHARED)  # Debian has no static ISA-L.
define_library(zstd zstd zstd.h libzstd-dev)
define_library(lzma lzma lzma.h liblzma-dev)
define_library(bzip2 bz2 bzlib.h libbz2-dev)
define_library(lz4 lz4 lz4frame.h liblz4-dev)
define_library(archive archive archive.h libarchive-dev)
if(LOGCRUNCH_STATIC_LIBRARIES)
  # Only the tar and zip readers are linked. These are what the zip reader refers to.
  define_library(zlib z zlib.h zlib1g-dev)
  define_library(nettle nettle nettle/aes.h nettle-dev)
  target_link_libraries(library::archive INTERFACE library::zlib library::nettle library::zstd
                        library::lzma library::bzip2)
endif()
