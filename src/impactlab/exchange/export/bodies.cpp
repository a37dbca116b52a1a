#include <BulletCollision/CollisionShapes/btBvhTriangleMeshShape.h>
#include <BulletCollision/CollisionShapes/btCompoundShape.h>
#include <BulletCollision/CollisionShapes/btConvexHullShape.h>
#include <fmt/format.h>

#include <algorithm>

#include "impactlab/exchange/export/setup.hpp"
#include "impactlab/robust/body.hpp"
#include "impactlab/sim/air_drag.hpp"
#include "impactlab/sim/blueprint.hpp"
#include "impactlab/sim/collider.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/filtering.hpp"

namespace impactlab::exchange::cpp {
namespace {

using sim::to_bullet;

bool has_exact_mass(const sim::Entity& entity, const sim::World& world) {
  return entity.is_dynamic() && world.has(scene::Fix::exact_mass);
}

}  // namespace

std::string Setup::write_shape(const btCollisionShape& shape, const scene::Shape& source,
                               const std::string& stem, bool has_margin) {
  std::string variable = stem + "_shape";
  const std::string radius = literal(to_bullet(source.radius));
  switch (shape.getShapeType()) {
    case SPHERE_SHAPE_PROXYTYPE:
      code.make(variable, "btSphereShape", radius);
      return variable;
    case CAPSULE_SHAPE_PROXYTYPE:
      code.make(variable, "btCapsuleShape", radius + ", " + literal(to_bullet(source.height)));
      return variable;
    case BOX_SHAPE_PROXYTYPE:
      code.make(variable, "btBoxShape", literal(to_bullet(source.size / 2.0)));
      break;
    case CYLINDER_SHAPE_PROXYTYPE:
      code.make(variable, "btCylinderShape",
                literal(to_bullet(glm::dvec3(source.radius, source.height / 2, source.radius))));
      break;
    case CONVEX_HULL_SHAPE_PROXYTYPE: {
      const auto& hull = static_cast<const btConvexHullShape&>(shape);
      std::vector<std::string> rows(hull.getNumPoints());
      for (std::size_t index = 0; index < rows.size(); ++index)
        rows[index] = row(hull.getUnscaledPoints()[index]);
      code.table("btScalar", stem + "_points", 3, rows);
      code.make(variable, "btConvexHullShape",
                fmt::format("{0}_points[0], {1}, int(sizeof {0}_points[0])", stem, rows.size()));
      break;
    }
    case TRIANGLE_MESH_SHAPE_PROXYTYPE:
      write_mesh(shape, source, stem);
      break;
    case TERRAIN_SHAPE_PROXYTYPE:
      write_field(shape, source.field, stem);
      break;
    case COMPOUND_SHAPE_PROXYTYPE:
      code.make(variable, "btCompoundShape");
      for (int index = 0; index < std::ssize(source.parts); ++index) {
        const scene::Part& part = source.parts[index];
        const std::string child = write_shape(
            *static_cast<const btCompoundShape&>(shape).getChildShape(index), part.shape,
            body_stems.of(fmt::format("{}.part{}", stem, index)), has_margin);
        code.line(
            "{}->addChildShape({}, {});", variable,
            literal(to_bullet(part.placement.quaternion()), to_bullet(part.placement.position)),
            child);
      }
      return variable;
    default:
      throw std::logic_error(fmt::format("no C++ is known for the shape {}", shape.getName()));
  }
  if (has_margin) code.line("{}->setMargin({});", variable, literal(shape.getMargin()));
  if (has_margin && shape.getShapeType() == CONVEX_HULL_SHAPE_PROXYTYPE) {
    code.line("{}->recalcLocalAabb();  // the cached box includes the margin", variable);
  }
  return variable;
}

void Setup::write_mesh(const btCollisionShape& shape, const scene::Shape& source,
                       const std::string& stem) {
  std::vector<std::string> rows;
  rows.reserve(source.vertices.size());
  for (const glm::dvec3& vertex : source.vertices) rows.push_back(row(to_bullet(vertex)));
  code.table("btScalar", stem + "_vertices", 3, rows);
  rows.clear();
  for (const glm::ivec3& corners : source.triangles)
    rows.push_back(fmt::format("{{{}, {}, {}}}", corners.x, corners.y, corners.z));
  code.table("int", stem + "_triangles", 3, rows);

  code.make(stem + "_mesh", "btTriangleMesh");
  code.open(fmt::format("for (const auto& v : {}_vertices)", stem));
  code.line("{}_mesh->findOrAddVertex(btVector3(v[0], v[1], v[2]), false);", stem);
  code.close();
  code.open(fmt::format("for (const auto& t : {}_triangles)", stem));
  code.line("{}_mesh->addTriangleIndices(t[0], t[1], t[2]);", stem);
  code.close();
  code.make(stem + "_shape", "btBvhTriangleMeshShape",
            fmt::format(
                "{}_mesh, {}", stem,
                static_cast<const btBvhTriangleMeshShape&>(shape).usesQuantizedAabbCompression()));
}

void Setup::write_field(const btCollisionShape& shape, const scene::Heightfield& field,
                        const std::string& stem) {
  std::vector<std::string> rows;
  rows.reserve(field.heights.size());
  std::vector<std::string> heights(field.columns());
  for (const std::vector<double>& along_x : field.heights) {
    std::ranges::transform(along_x, heights.begin(),
                           [](double height) { return literal(to_bullet(height)); });
    rows.push_back(fmt::format("{{{}}}", fmt::join(heights, ", ")));
  }
  if (!code.is_project())
    code.line("// Needs <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>.");
  code.table("btScalar", stem + "_heights", field.columns(), rows);
  code.line("// Bullet centres the shape between the two limits, so they are alike.");
  const btScalar limit = sim::height_limit(field);
  code.make(stem + "_shape", "btHeightfieldTerrainShape",
            fmt::format(
                "{}, {}, {}_heights, btScalar(1), btScalar({}), btScalar({}), 1, PHY_FLOAT, false",
                field.columns(), field.rows(), stem, literal(-limit), literal(limit)));
  code.line("{}_shape->setLocalScaling({});", stem, literal(shape.getLocalScaling()));
}

void Setup::write_body(const scene::Body& body) {
  if (body.is_bonded()) return write_bonded_body(body);
  const std::vector<scene::Instance> copies = scene::instances(scene(), body);
  const sim::Entity& first = *world().find(copies.at(0).name);
  const std::string& stem = body_stems.of(body.name);
  const sim::Collider& collider = *first.collider;
  std::string shape = write_shape(collider.unwrapped(), body.shape, stem, body.margin.has_value());
  if (first.is_dynamic() && !has_exact_mass(first, world())) {
    code.line("btVector3 {}_inertia;", stem);
    code.line("{}->calculateLocalInertia({}, {}_inertia);", shape, literal(first.info->mass), stem);
  }
  if (&collider.shape() != &collider.unwrapped()) {
    code.line("// Bullet's centre of mass is the shape's origin, so a compound moves the shape.");
    code.make(stem + "_shifted", "btCompoundShape");
    code.line("{}_shifted->addChildShape({}, {});", stem,
              literal(static_cast<btCompoundShape&>(collider.shape()).getChildTransform(0)), shape);
    shape = stem + "_shifted";
  }

  // A plain dynamic body starts at its centre of mass, which may not be the shape's origin.
  const auto start = [&](const scene::Instance& copy) {
    const bool centred = first.is_dynamic() && !has_exact_mass(first, world());
    return centred ? world().find(copy.name)->body->getCenterOfMassPosition()
                   : to_bullet(copy.position);
  };
  if (!body.repeat) {
    write_rigid_body(first, shape, literal(to_bullet(copies[0].orientation), start(copies[0])),
                     string_literal(body.name));
    return;
  }
  std::vector<std::string> rows;
  rows.reserve(copies.size());
  for (const scene::Instance& copy : copies)
    rows.push_back(row(start(copy), to_bullet(copy.orientation)));
  code.table("btScalar", stem + "_poses", 7, rows);
  const bool flung = std::ranges::any_of(copies, [&](const scene::Instance& copy) {
    return copy.velocity != copies[0].velocity ||
           copy.angular_velocity != copies[0].angular_velocity;
  });
  if (flung) {
    std::ranges::transform(copies, rows.begin(), [](const scene::Instance& copy) {
      return row(to_bullet(copy.velocity), to_bullet(copy.angular_velocity));
    });
    code.table("btScalar", stem + "_velocities", 6, rows);
  }
  code.open(fmt::format("for (int index = 0; index < {}; ++index)", copies.size()));
  code.line("const btScalar* p = {}_poses[index];", stem);
  if (flung) code.line("const btScalar* v = {}_velocities[index];", stem);
  write_rigid_body(first, shape, pose_from_row("p"),
                   string_literal(body.name + "/") + " + std::to_string(index)", flung);
  code.close();
}

void Setup::write_rigid_body(const sim::Entity& entity, const std::string& shape,
                             const std::string& pose, const std::string& name, bool flung) {
  const std::string& stem = body_stems.of(entity.source->name);
  const std::string variable = stem + "_body";
  const std::string mass = literal(entity.info->mass);
  std::string origin;
  if (has_exact_mass(entity, world())) {
    code.line("impactlab::robust::BodyDefinition {}_definition;", stem);
    code.line("{}_definition.shape = {};", stem, shape);
    code.line("{}_definition.mass = {};", stem, mass);
    code.line("{}_definition.pose = {};", stem, pose);
    if (const glm::dvec3& shift = entity.source->center_shift; shift != glm::dvec3(0)) {
      code.line("{}_definition.center_shift = {};", stem, literal(to_bullet(shift)));
    }
    if (const auto solid = sim::own_solid(entity.source->shape)) {
      const scene::Shape& mesh = entity.source->shape;
      const glm::dquat axes =
          geometry::principal_axes(scene::mass_properties(mesh).inertia).rotation;
      code.line("// Of the mesh itself, which the shape only approximates.");
      code.line("{}_definition.solid = impactlab::robust::MassProperties{{{}, {}, {}}};", stem,
                solid->volume, literal(to_bullet(axes), solid->principal_frame.getOrigin()),
                literal(solid->inertia_per_kg));
    }
    code.make(variable, "impactlab::robust::Body", stem + "_definition");
    origin = fmt::format(", {}->shape_in_body().getOrigin()", variable);
  } else {
    if (entity.motion_state) code.make(stem + "_state", "btDefaultMotionState", pose);
    code.line("btRigidBody::btRigidBodyConstructionInfo {}_info({}, {}, {}{});", stem, mass,
              entity.motion_state ? stem + "_state" : "nullptr", shape,
              entity.is_dynamic() ? ", " + stem + "_inertia" : "");
    if (!entity.motion_state) code.line("{}_info.m_startWorldTransform = {};", stem, pose);
    code.make(variable, "btRigidBody", stem + "_info");
    if (entity.motion_state)
      code.line("{}->setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);", variable);
    if (!entity.motion_state && entity.body->isKinematicObject()) {
      code.line(
          "{0}->setCollisionFlags({0}->getCollisionFlags() | "
          "btCollisionObject::CF_KINEMATIC_OBJECT);",
          variable);
    }
    if (!entity.shape_in_body.getOrigin().isZero())
      origin = ", " + literal(entity.shape_in_body.getOrigin());
  }
  write_properties(*entity.body, variable, flung);
  const scene::FilterBits filter = sim::filter_of(entity);
  code.line(
      "world->addRigidBody({}{});", variable,
      entity.source->filter.is_stated() ? fmt::format(", {}, {}", filter.group, filter.mask) : "");
  write_upkeep(entity, variable);
  if (code.is_project()) code.line("stage.name({}, {}{});", name, variable, origin);
}

/// What has to be done for it in every step.
void Setup::write_upkeep(const sim::Entity& entity, const std::string& variable) {
  if (entity.source->is_conveyor()) {
    const std::string velocity = literal(to_bullet(entity.source->surface_velocity));
    if (code.is_project()) return code.line("stage.convey({}, {});", variable, velocity);
    code.line("// A conveyor. Bullet overwrites its velocity, so in the pre-tick callback, call");
    code.line("//   {}->setLinearVelocity({});", variable, velocity);
  }
  const scene::Air& air = scene().world.air;
  const double strength = air.density * sim::drag_area(entity) / 2;
  if (strength == 0) return;
  const std::string wind = fmt::format("{}, {}, {}", air.wind.x, air.wind.y, air.wind.z);
  if (code.is_project())
    return code.line("stage.blow({}, AirDrag{{{}, {{{}}}}}, 1 / step_hz);", variable, strength,
                     wind);
  code.line("// Air drag. Before each step:");
  code.line("//   btVector3 air = btVector3({}) - {}->getLinearVelocity();", wind, variable);
  code.line("//   {}->applyCentralForce(air * (air.length() * {}));", variable,
            literal(to_bullet(strength)));
}

void Setup::write_properties(const btRigidBody& body, const std::string& variable, bool flung) {
  const btRigidBody usual(0, nullptr, nullptr);
  const auto set = [&](std::string_view setter, auto... getters) {
    if ((((body.*getters)() == (usual.*getters)()) && ...)) return;
    std::string arguments;
    ((arguments += (arguments.empty() ? "" : ", ") + literal((body.*getters)())), ...);
    code.line("{}->{}({});", variable, setter, arguments);
  };
  set("setFriction", &btRigidBody::getFriction);
  set("setRestitution", &btRigidBody::getRestitution);
  set("setRollingFriction", &btRigidBody::getRollingFriction);
  set("setSpinningFriction", &btRigidBody::getSpinningFriction);
  set("setDamping", &btRigidBody::getLinearDamping, &btRigidBody::getAngularDamping);
  set("setLinearFactor", &btRigidBody::getLinearFactor);
  set("setAngularFactor", &btRigidBody::getAngularFactor);
  set("setCcdMotionThreshold", &btRigidBody::getCcdMotionThreshold);
  set("setCcdSweptSphereRadius", &btRigidBody::getCcdSweptSphereRadius);
  set("setSleepingThresholds", &btRigidBody::getLinearSleepingThreshold,
      &btRigidBody::getAngularSleepingThreshold);
  if (flung) {
    code.line("{}->setLinearVelocity(btVector3(v[0], v[1], v[2]));", variable);
    code.line("{}->setAngularVelocity(btVector3(v[3], v[4], v[5]));", variable);
  } else {
    set("setLinearVelocity", &btRigidBody::getLinearVelocity);
    set("setAngularVelocity", &btRigidBody::getAngularVelocity);
  }
  if (body.getActivationState() == DISABLE_DEACTIVATION)
    code.line("{}->setActivationState(DISABLE_DEACTIVATION);", variable);
}

}  // namespace impactlab::exchange::cpp
