# halfulp_give_corpus(PROGRAM PATH) tells one link of verify where its corpus is. A relative PATH
# starts at the program's folder. The object is not among PROGRAM's own, so those can be linked again.
function(halfulp_give_corpus program path)
  add_library(halfulp_corpus_of_${program} OBJECT "${PROJECT_SOURCE_DIR}/tools/verify/corpus_path.cpp")
  target_compile_definitions(halfulp_corpus_of_${program} PRIVATE HALFULP_CORPUS_PATH="${path}")
  target_sources(${program} PRIVATE $<TARGET_OBJECTS:halfulp_corpus_of_${program}>)
endfunction()

# halfulp_link_verify_again(PROGRAM FOLDER PATH) links the same code into the build's FOLDER, with the
# corpus at PATH.
function(halfulp_link_verify_again program folder path)
  add_executable(${program} $<TARGET_OBJECTS:verify>)
  add_dependencies(${program} verify)
  target_link_libraries(${program} PRIVATE $<TARGET_PROPERTY:verify,LINK_LIBRARIES>)
  set_target_properties(${program} PROPERTIES OUTPUT_NAME verify EXPORT_NAME verify
    LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  halfulp_give_corpus(${program} "${path}")
endfunction()
