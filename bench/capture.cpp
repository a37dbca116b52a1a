// What the recorder adds to a stock step, and how a long capture opens: capture_bench [MINUTES]

#include <btBulletDynamicsCommon.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <fstream>

#include "impactlab/capture/recorder.hpp"
#include "impactlab/debugger/capture_file.hpp"
#include "impactlab/session/session.hpp"

namespace {

using namespace impactlab;

constexpr btScalar step_length = 1.0F / 60;
constexpr int body_count = 1000;

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median_of(std::vector<double>& times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// Bodies that never sleep, in layers on a floor or in free fall.
struct Crowd {
  Crowd(btCollisionShape& shape, int layers, bool has_floor) {
    if (has_floor) add(floor, 0, {0, -1, 0});
    for (int i = 0; i < body_count; ++i) {
      const int column = i / layers;
      const int row = column / 32;
      add(shape, 1, {btScalar(column % 32) * 2, 0.5F + btScalar(i % layers), btScalar(row) * 2});
      bodies.back().setActivationState(DISABLE_DEACTIVATION);
      bodies.back().setAngularVelocity({0, 1, 0});
    }
  }
  ~Crowd() {
    for (btRigidBody& body : bodies) world.removeRigidBody(&body);
  }

  void add(btCollisionShape& shape, btScalar mass, const btVector3& place) {
    btVector3 inertia(0, 0, 0);
    shape.calculateLocalInertia(mass, inertia);
    btRigidBody& body = bodies.emplace_back(mass, nullptr, &shape, inertia);
    body.setCenterOfMassTransform(btTransform(btQuaternion::getIdentity(), place));
    world.addRigidBody(&body);
  }

  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
  btBoxShape floor{{200, 1, 200}};
  std::deque<btRigidBody> bodies;
};

void measure(std::string_view label, Crowd&& crowd, const std::filesystem::path& path, int steps,
             double keep_seconds = 0) {
  capture::Recorder recorder(crowd.world, path, {.keep_seconds = keep_seconds});
  std::vector<double> step_times(steps);
  std::vector<double> record_times(steps);
  for (int step = 0; step < steps; ++step) {
    step_times[step] = seconds_of([&] { crowd.world.stepSimulation(step_length); });
    record_times[step] = seconds_of([&] { recorder.record(step_length); });
  }
  const double stepping = median_of(step_times);
  const double recording = median_of(record_times);
  const double bytes = keep_seconds > 0 ? 0 : double(std::filesystem::file_size(path));
  fmt::print("| {} | {:.2f} | {:.3f} | {:.1f}% | {:.0f} |\n", label, stepping * 1e3,
             recording * 1e3, 100 * recording / stepping, bytes / steps / 1e3);
}

std::string peak_memory() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmHWM:")) return fmt::format("{} MB", std::stol(line.substr(6)) / 1000);
  }
  return "unknown";
}

void open(const std::filesystem::path& path) {
  std::optional<session::Session> session;
  fmt::print("\n{:.2f} GB open in {:.2f} s", double(std::filesystem::file_size(path)) / 1e9,
             seconds_of([&] { session.emplace(debugger::open_playback(path)); }));
  session->paused = true;
  constexpr int seeks = 1000;
  const double seeking = seconds_of([&] {
    for (int i = 0; i < seeks; ++i) {
      session->seek(session->end_time() * (i * 617 % seeks) / seeks + 0.005);
      session->update(0.01);
      if (session->frame().bodies.size() < body_count)
        throw std::runtime_error("bodies are missing");
    }
  });
  fmt::print("; a seek takes {:.2f} ms", seeking * 1e3 / seeks);
  fmt::print("; check takes {:.1f} s", seconds_of([&] { debugger::Inspector(path).catch_up(); }));
  fmt::print("; memory peaks at {}\n", peak_memory());
}

}  // namespace

int main(int count, char** arguments) try {
  const double minutes = count > 1 ? std::stod(arguments[1]) : 10;
  const std::filesystem::path path = "capture_bench.capture";
  btBoxShape box({0.5F, 0.5F, 0.5F});
  btSphereShape ball(0.5F);
  fmt::print("| 1,000 awake bodies | Step, ms | Recording, ms | Added | kB a step |\n");
  fmt::print("|---|---|---|---|---|\n");
  measure("Stacks of boxes", {box, 5, true}, path, 300);
  measure("The same, flight recorder", {box, 5, true}, path, 300, 1);
  measure("Boxes on a floor", {box, 1, true}, path, 300);
  measure("Free fall, no contacts", {box, 1, false}, path, 300);
  measure("Balls on a floor", {ball, 1, true}, path, static_cast<int>(minutes * 3600));
  open(path);
  std::filesystem::remove(path);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
