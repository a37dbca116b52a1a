#include "check_capture.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "impactlab/debugger/convert.hpp"
#include "impactlab/debugger/findings.hpp"
#include "impactlab/exchange/import/legal.hpp"
#include "impactlab/files/errors.hpp"

namespace impactlab::app {
namespace {

double end_of(const capture::Reader& reader) {
  return reader.step(reader.size() - 1).time;
}

void print_capture_json(const std::string& file, const capture::Reader& reader,
                        const debugger::Findings& findings) {
  using Json = nlohmann::ordered_json;
  Json json{{"scene", file},
            {"profile", nullptr},
            {"capture",
             {{"duration", end_of(reader)},
              {"steps", reader.size()},
              {"bodies", reader.lives().size()},
              {"closed", reader.is_closed()},
              {"game_time_at_start", reader.origin()}}},
            {"findings", Json::array()},
            {"unlisted", findings.unlisted},
            {"notes", Json::array()}};
  for (const debugger::Finding& finding : findings.all) {
    json["findings"].push_back({{"kind", debugger::name(finding.kind)},
                                {"time", finding.time},
                                {"bodies", finding.bodies},
                                {"point", {finding.point.x, finding.point.y, finding.point.z}},
                                {"message", finding.message},
                                {"cause", finding.cause},
                                {"fix", finding.fix},
                                {"set", Json::array()},
                                {"branch_at", finding.branch_at}});
  }
  for (const capture::Note& note : reader.notes()) {
    json["notes"].push_back({{"time", note.time}, {"body", nullptr}, {"text", note.text}});
    if (reader.life(note.body) != nullptr)
      json["notes"].back()["body"] = debugger::name_of(reader, note.body);
  }
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_capture_text(const std::string& file, const capture::Reader& reader,
                        const debugger::Findings& findings) {
  constexpr std::size_t most_names = 8;
  constexpr double recent = 2;  // s
  const std::vector<capture::Note>& notes = reader.notes();
  for (const debugger::Finding& finding : findings.all) {
    fmt::print("{} at {:.3f} s\n  {}\n", debugger::title(finding.kind), finding.time,
               finding.message);
    if (const std::size_t count = finding.bodies.size(); count > 2) {
      fmt::print("  Bodies: {}{}\n",
                 fmt::join(std::span(finding.bodies).first(std::min(count, most_names)), ", "),
                 count > most_names ? fmt::format(" and {} more", count - most_names) : "");
    }
    const auto next = std::ranges::upper_bound(notes, finding.time, {}, &capture::Note::time);
    if (next != notes.begin() && std::prev(next)->time > finding.time - recent) {
      fmt::print("  Last note, at {:.3f} s: {}\n", std::prev(next)->time,
                 exchange::bullet_file::printable(std::prev(next)->text));
    }
    fmt::print("  Likely cause: {}\n  Fix: {}\n  To try it: import --at {:.3f}\n\n", finding.cause,
               finding.fix, finding.branch_at);
  }
  const std::size_t count = findings.all.size();
  fmt::print("{}: {} {} in {:.2f} s, with {} bodies.\n", file,
             count == 0 ? "no" : std::to_string(count), count == 1 ? "finding" : "findings",
             end_of(reader), reader.lives().size());
  if (findings.unlisted > 0) fmt::print("{} more are not listed.\n", findings.unlisted);
  if (reader.origin() > 0)
    fmt::print("It begins at {:.3f} s of the game's time.\n", reader.origin());
  if (!reader.is_closed()) fmt::print("It was not closed: the game still runs, or was killed.\n");
}

}  // namespace

int check_capture(const SceneOptions& options, bool as_json) {
  if (!options.overrides().empty()) {
    throw files::InputError({options.scene},
                            "a capture is checked as it was recorded, so --set, --profile, "
                            "--duration and --seed do not apply");
  }
  debugger::Inspector inspector(options.scene);
  inspector.catch_up();
  (as_json ? print_capture_json : print_capture_text)(options.scene, inspector.reader(),
                                                      inspector.findings());
  return exit_done;
}

}  // namespace impactlab::app
