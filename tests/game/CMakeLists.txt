# The example game is its own test.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/game game)
foreach(target game game_stock game_robust)
  impactlab_configure(${target})
endforeach()
target_compile_options(game PRIVATE -Og)
add_test(NAME game.stock COMMAND game_stock)
add_test(NAME game.robust COMMAND game_robust)
