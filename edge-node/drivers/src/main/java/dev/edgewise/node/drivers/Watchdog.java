package dev.edgewise.node.drivers;

import java.io.IOException;
import java.io.OutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A shell that kills a command if the node dies, which it notices as the end of its standard input.
 * A job ends by itself, but a server would run until the node's next start. All calls block.
 */
final class Watchdog {
  private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);

  private final Child shell;

  Watchdog(RunningCommand command) throws IOException {
    // In a session of its own, so that a signal to the node's process group misses it.
    shell =
        SetsidChild.start(
            command
                .killer()
                .wrappedIn("/bin/sh", "-c", "read _ || exec \"$@\" >/dev/null 2>&1", "edgewise"),
            ProcessBuilder.Redirect.PIPE);
  }

  /** Ends it, before the command's process ids can be given to others. */
  void dismiss() {
    try (OutputStream input = shell.input()) {
      input.write('\n');
    } catch (IOException e) {
      LOG.debug("An instance's watchdog had ended early: {}", e.toString());
    }
    shell.awaitExit();
  }
}
