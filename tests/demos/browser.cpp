// The two functions of Bullet's that this module stands in for, once it is preloaded.
#include "demos/browser.hpp"

#include <CommonInterfaces/CommonGUIHelperInterface.h>
#include <ExampleBrowser/ExampleEntries.h>
#include <ExampleBrowser/OpenGLExampleBrowser.h>

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "demos/fracture.hpp"
#include "impactlab/robust/world.hpp"

namespace impactlab::demos {
namespace {

struct Choice {
  Profile profile = Profile::stock;
  int threads = 1;
  btDiscreteDynamicsWorld* made = nullptr;
} choice;

/// A derived class is built through another symbol than the one that we replace.
struct StockWorld : btDiscreteDynamicsWorld {
  using btDiscreteDynamicsWorld::btDiscreteDynamicsWorld;
};

/// An object of any of the browser's interfaces, whose every method does nothing and gives zero.
template <class Interface>
Interface* mute() {
  using Method = std::intptr_t (*)();
  static const std::vector<Method> methods(128, [] { return std::intptr_t{0}; });
  static const Method* object = methods.data();
  return reinterpret_cast<Interface*>(&object);
}

struct NoWindow : DummyGUIHelper {
  CommonParameterInterface* getParameterInterface() override {
    return mute<CommonParameterInterface>();
  }
  CommonRenderInterface* getRenderInterface() override { return mute<CommonRenderInterface>(); }
  Common2dCanvasInterface* get2dCanvasInterface() override {
    return mute<Common2dCanvasInterface>();
  }
  void createPhysicsDebugDrawer(btDiscreteDynamicsWorld* world) override {
    world->setDebugDrawer(mute<btIDebugDraw>());
    shown = world;
  }

  btDiscreteDynamicsWorld* shown = nullptr;
};

}  // namespace

/// The constructor of btDiscreteDynamicsWorld, as `new` calls it.
void make_world(void* place, btDispatcher* dispatcher, btBroadphaseInterface* broadphase, btConstraintSolver* solver, btCollisionConfiguration* configuration) asm(
    "_ZN23btDiscreteDynamicsWorldC1EP12btDispatcherP21btBroadphaseInterfaceP18btConstraintSolverP24"
    "btCollisionConfiguration");

void make_world(void* place, btDispatcher* dispatcher, btBroadphaseInterface* broadphase,
                btConstraintSolver* solver, btCollisionConfiguration* configuration) {
  if (choice.profile == Profile::stock) {
    choice.made = ::new (place) StockWorld(dispatcher, broadphase, solver, configuration);
  } else {
    choice.made = ::new (place) robust::World({}, choice.threads);
  }
  if (choice.made != place) std::abort();
}

Running start(std::string_view name, Profile profile, int threads) {
  choice = {profile, threads};
  // The example asks for room for Bullet's world, and ours is a little larger.
  constexpr std::size_t extra = sizeof(robust::World) - sizeof(btDiscreteDynamicsWorld);
  btAlignedAllocSetCustom([](std::size_t size) { return std::malloc(size + extra); }, std::free);

  static NoWindow window;
  static ExampleEntriesAll menu;
  menu.initExampleEntries();
  for (int i = 0; i < menu.getNumRegisteredExamples(); ++i) {
    if (name != menu.getExampleName(i) || menu.getExampleCreateFunc(i) == nullptr) continue;
    CommonExampleOptions options(&window, menu.getExampleOption(i));
    CommonExampleInterface* example = menu.getExampleCreateFunc(i)(options);
    example->initPhysics();
    if (auto* world = dynamic_cast<btFractureDynamicsWorld*>(window.shown)) {
      return move_fracture_example(*world, profile, threads);
    }
    if (choice.made == nullptr) throw std::runtime_error("it makes a world of another class");
    return {*choice.made, [example](float time) { example->stepSimulation(time); },
            [example] { example->exitPhysics(); }};
  }
  throw std::runtime_error("the browser has no example called " + std::string(name));
}

}  // namespace impactlab::demos

bool OpenGLExampleBrowser::init(int argc, char* argv[]) {
  std::exit(impactlab::demos::run(std::span(argv, argc).subspan(1)));
}
