#include "impactlab/render/gl.hpp"

#include <stdexcept>

namespace impactlab::render::gl {

GLuint create(Kind kind) {
  GLuint name = 0;
  switch (kind) {
    case Kind::buffer:
      glGenBuffers(1, &name);
      break;
    case Kind::texture:
      glGenTextures(1, &name);
      break;
    case Kind::sampler:
      glGenSamplers(1, &name);
      break;
    case Kind::vertex_array:
      glGenVertexArrays(1, &name);
      break;
    case Kind::framebuffer:
      glGenFramebuffers(1, &name);
      break;
    case Kind::renderbuffer:
      glGenRenderbuffers(1, &name);
      break;
    case Kind::program:
      name = glCreateProgram();
      break;
  }
  return name;
}

void destroy(Kind kind, GLuint name) {
  switch (kind) {
    case Kind::buffer:
      glDeleteBuffers(1, &name);
      break;
    case Kind::texture:
      glDeleteTextures(1, &name);
      break;
    case Kind::sampler:
      glDeleteSamplers(1, &name);
      break;
    case Kind::vertex_array:
      glDeleteVertexArrays(1, &name);
      break;
    case Kind::framebuffer:
      glDeleteFramebuffers(1, &name);
      break;
    case Kind::renderbuffer:
      glDeleteRenderbuffers(1, &name);
      break;
    case Kind::program:
      glDeleteProgram(name);
      break;
  }
}

void bind(Unit unit, GLuint texture, GLenum target) {
  glActiveTexture(GL_TEXTURE0 + static_cast<GLenum>(unit));
  glBindTexture(target, texture);
}

Texture make_target(GLenum format, glm::ivec2 size) {
  const bool depth = format == GL_DEPTH_COMPONENT32F;
  Texture texture;
  bind(Unit::picture, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format), size.x, size.y, 0,
               depth ? GL_DEPTH_COMPONENT : GL_RGBA,
               format == GL_RGBA8 ? GL_UNSIGNED_BYTE : GL_FLOAT, nullptr);
  const GLint filter = depth ? GL_NEAREST : GL_LINEAR;
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  glBindTexture(GL_TEXTURE_2D, 0);
  return texture;
}

Framebuffer make_framebuffer(GLuint color, GLuint depth) {
  Framebuffer framebuffer;
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, color, 0);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth, 0);
  if (color == 0) {
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
  }
  require_complete_framebuffer();
  return framebuffer;
}

void require_complete_framebuffer() {
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw std::runtime_error("OpenGL cannot draw a picture of this size; try a smaller one");
  }
}

}  // namespace impactlab::render::gl
