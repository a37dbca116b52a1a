# Compiles the text files below a folder into a target, so that the program runs from anywhere.
# The target includes OUTPUT, a list of `{"relative/name", "text"},` entries.
#
#   impactlab_embed(impactlab_scene scenes.inc ${PROJECT_SOURCE_DIR}/scenes)
if(CMAKE_SCRIPT_MODE_FILE)
  file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*)
  set(entries "")
  foreach(name IN LISTS names)
    file(READ ${FOLDER}/${name} text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(WRITE ${OUTPUT} "${entries}")
  return()
endif()

function(impactlab_embed target output folder)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${folder}/*)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  add_custom_command(
    OUTPUT ${generated}/${output}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DOUTPUT=${generated}/${output} -P
            ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    # The folder's own date changes when a file is removed.
    DEPENDS ${inputs} ${folder} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${output}"
    VERBATIM)
  target_sources(${target} PRIVATE ${generated}/${output})
  target_include_directories(${target} SYSTEM PRIVATE ${generated})
endfunction()
