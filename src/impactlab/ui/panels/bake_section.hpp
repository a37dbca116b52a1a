#pragma once

#include <filesystem>
#include <string>

#include "impactlab/platform/job.hpp"
#include "impactlab/ui/file_dialog.hpp"

namespace impactlab::ui {

class Document;
class Lab;
class Notices;
class Selection;
struct Markup;

/// The part of the Replay page that writes the run, or a breakable's pieces, as glTF.
class BakeSection {
 public:
  BakeSection(Lab& lab, const Document& document, const Selection& selection, Markup& markup,
              Notices& notices)
      : lab_(lab), document_(document), selection_(selection), markup_(markup), notices_(notices) {}

  void draw();
  void update();
  /// Asks for a file name. With a body's name it is for that one's pieces.
  void ask(const std::string& body = {});
  bool is_busy() const { return job_.is_pending(); }

 private:
  void start(const std::filesystem::path& path);
  std::string caption() const;

  Lab& lab_;
  const Document& document_;
  const Selection& selection_;
  Markup& markup_;
  Notices& notices_;
  FileDialog dialog_;
  std::string body_;
  std::filesystem::path folder_;
  std::string last_result_;
  platform::Job<std::string> job_;
};

}  // namespace impactlab::ui
