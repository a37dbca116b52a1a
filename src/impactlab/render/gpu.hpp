#pragma once

#include <string>

#include "impactlab/render/gl.hpp"
#include "impactlab/render/programs.hpp"
#include "impactlab/render/renderer.hpp"

namespace impactlab::render {

/// What every pass draws with.
struct Gpu {
  Programs programs;
  std::string definitions;  ///< Of the quality and the lights, for the shaders that light things.
  DrawStatistics statistics;
  gl::VertexArray no_attributes;
  gl::Records records;

  /// For shaders that work out each vertex from its number.
  void draw_vertices(std::size_t count) {
    glBindVertexArray(no_attributes);
    glDrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(count));
    ++statistics.draw_calls;
    statistics.triangles += count / 3;
  }

  /// Draws so many vertices for each record.
  template <class Record>
  void draw_records(std::span<const Record> all, std::size_t vertices) {
    records.set(all);
    draw_vertices(vertices * all.size());
  }

  /// Blends colours, and leaves alpha as it is.
  static void blend_as(GLenum source, GLenum destination) {
    glEnable(GL_BLEND);
    glBlendEquation(GL_FUNC_ADD);
    glBlendFuncSeparate(source, destination, GL_ZERO, GL_ONE);
  }
};

}  // namespace impactlab::render
