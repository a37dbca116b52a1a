#pragma once

#include <glad/gl.h>

#include <glm/vec2.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace impactlab::render::gl {

enum class Kind : std::uint8_t {
  buffer,
  texture,
  sampler,
  vertex_array,
  framebuffer,
  renderbuffer,
  program
};

GLuint create(Kind kind);
void destroy(Kind kind, GLuint name);

/// Owns one OpenGL object.
template <Kind kind>
class Object {
 public:
  Object() : name_(create(kind)) {}
  ~Object() { destroy(kind, name_); }
  Object(Object&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
  Object& operator=(Object&& other) noexcept {
    std::swap(name_, other.name_);
    return *this;
  }

  operator GLuint() const { return name_; }

 private:
  GLuint name_;
};

using Buffer = Object<Kind::buffer>;
using Texture = Object<Kind::texture>;
using Sampler = Object<Kind::sampler>;
using VertexArray = Object<Kind::vertex_array>;
using Framebuffer = Object<Kind::framebuffer>;
using Renderbuffer = Object<Kind::renderbuffer>;
using Program = Object<Kind::program>;

/// Each sampler of the shaders has a texture unit to itself, under the same name.
enum class Unit : std::uint8_t {
  picture,
  records,
  noise_map,
  relief_map,
  shadow_map,
  shadow_depths,
  flash_map,
  depths,
  defocused,
  bloom,
  base_color_map,
  roughness_map,
  normal_map,
  occlusion_map,
  emissive_map
};

void bind(Unit unit, GLuint texture, GLenum target = GL_TEXTURE_2D);

/// A texture to draw into, of format GL_RGBA8, GL_RGBA16F or GL_DEPTH_COMPONENT32F.
Texture make_target(GLenum format, glm::ivec2 size);

/// A framebuffer of up to two textures, 0 for none, left bound. Throws if the driver refuses it.
Framebuffer make_framebuffer(GLuint color, GLuint depth);
void require_complete_framebuffer();

template <class Element>
void upload(GLenum target, GLuint buffer, std::span<const Element> elements,
            GLenum usage = GL_STATIC_DRAW) {
  glBindBuffer(target, buffer);
  glBufferData(target, static_cast<GLsizeiptr>(elements.size_bytes()), elements.data(), usage);
}

/// A place in a bound buffer, in the form that OpenGL takes it.
inline const void* offset(std::size_t bytes) {
  return reinterpret_cast<const void*>(bytes);  // NOLINT(performance-no-int-to-ptr)
}

/// An array of structs, each some vec4s, that a vertex shader reads through `records`.
class Records {
 public:
  template <class Record>
  void set(std::span<const Record> records) {
    static_assert(sizeof(Record) % (4 * sizeof(float)) == 0);
    upload(GL_TEXTURE_BUFFER, buffer_, records, GL_STREAM_DRAW);
    use();
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, buffer_);
  }

  /// Replaces some of those that `set` gave, from number `first` on.
  template <class Record>
  void replace(std::size_t first, std::span<const Record> records) {
    glBindBuffer(GL_TEXTURE_BUFFER, buffer_);
    glBufferSubData(GL_TEXTURE_BUFFER, static_cast<GLintptr>(first * sizeof(Record)),
                    static_cast<GLsizeiptr>(records.size_bytes()), records.data());
  }

  void use() const { bind(Unit::records, texture_, GL_TEXTURE_BUFFER); }

 private:
  Buffer buffer_;
  Texture texture_;
};

}  // namespace impactlab::render::gl
