# halfulp_embed_text(TARGET FILE) lets TARGET include FILE's text, as a string literal, by its name
# with .inc for its extension.
function(halfulp_embed_text target file)
  get_filename_component(name "${file}" NAME_WE)
  file(READ "${file}" text)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/embedded")
  file(CONFIGURE OUTPUT "${folder}/${name}.inc" CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
