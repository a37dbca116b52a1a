#include "impactlab/analysis/trace.hpp"

#include <fmt/core.h>

#include <iterator>

#include "impactlab/files/csv.hpp"

namespace impactlab::analysis {

Trace::Trace(const std::filesystem::path& path) : file_(path) {
  file_.write("time,name,x,y,z,vx,vy,vz,qx,qy,qz,qw,wx,wy,wz\n");
}

void Trace::add(const frame::Frame& frame) {
  std::string rows;
  const auto add_row = [&](const std::string& name, const glm::dvec3& position,
                           const glm::dvec3& velocity, const glm::dquat& orientation,
                           const glm::dvec3& spin) {
    fmt::format_to(std::back_inserter(rows), "{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}\n",
                   frame.time, files::csv_cell(name), position.x, position.y, position.z,
                   velocity.x, velocity.y, velocity.z, orientation.x, orientation.y, orientation.z,
                   orientation.w, spin.x, spin.y, spin.z);
  };
  for (const frame::Body& body : frame.bodies) {
    if (body.info->type == frame::BodyType::fixed) continue;
    add_row(body.info->name, body.pose.position, body.velocity, body.pose.orientation,
            body.angular_velocity);
  }
  for (const frame::Projectile& projectile : frame.projectiles) {
    add_row(projectile.info->name, projectile.position, projectile.velocity, {1, 0, 0, 0},
            glm::dvec3{0});
  }
  file_.write(rows);
}

}  // namespace impactlab::analysis
