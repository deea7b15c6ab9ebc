#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <span>
#include <utility>

#include "logcrunch/cli/arguments.h"
#include "logcrunch/cli/console.h"
#include "logcrunch/cli/destination.h"
#include "logcrunch/cli/grep_arguments.h"
#include "logcrunch/cli/help.h"
#include "logcrunch/cli/resource_failure.h"
#include "logcrunch/cli/run.h"

namespace logcrunch {
namespace {

// A closed standard stream would lend its number to the next file opened. Its stand-in is opened
// the wrong way round, so using it still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

// By default the heap asks the kernel for memory in small steps and soon gives it back, and each
// such call interrupts the other threads.
void coarsen_heap() {
#if defined(__GLIBC__)
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TOP_PAD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

int print(std::string_view text) {
  Destination("-").write(text);
  return EXIT_SUCCESS;
}

int dispatch(std::span<char*> words) {
  Arguments arguments = parse_arguments(words);
  const std::string_view name = arguments.command == nullptr ? "" : arguments.command->name;
  const std::string& argument = arguments.request.argument;
  if (arguments.version) return print(fmt::format("logcrunch {}\n", version));
  if (arguments.help) return print(help_text(name));
  if (name.empty()) {
    print_error("a command is needed\n\n" + help_text({}));
    return failure_status;
  }
  if (name == "grep") return run_grep(std::move(arguments.grep));
  if (name == "help") return print(help_text(argument));
  if (name == "completions") return print(completion_script(argument));
  return run_command(arguments);
}

int run_program(std::span<char*> words) {
  occupy_closed_streams();
  coarsen_heap();
  install_resource_failure_handlers();
  // A closed pipe and a file past ulimit's size then show as errors of write().
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return dispatch(words);
  } catch (const ClosedPipe&) {
    return EXIT_SUCCESS;
  } catch (...) {
    print_current_exception();
  }
  return failure_status;
}

}  // namespace
}  // namespace logcrunch

int main(int argc, char** argv) {
  const int status = logcrunch::run_program({argv, static_cast<std::size_t>(argc)});
#if defined(__SANITIZE_ADDRESS__)
  return status;  // The leak check is an exit handler.
#else
  // Output is unbuffered, and the libraries' exit handlers only free memory.
  std::quick_exit(status);
#endif
}
