package dev.edgewise.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.FunctionSpec;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.api.internal.format.CallFields;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.tables.input.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "call",
    description = "Call a function, and print its answer byte for byte.",
    footer = {
      "%nWith no PAYLOAD and no --file, the payload is standard input, unless that is a terminal.",
      "%nExamples:",
      "  edgewise call greet '{\"name\": \"edge\"}'",
      "  edgewise call detect --file frame.jpg --deadline 200ms --no-journal"
    })
public final class CallCommand extends Verb {
  @Parameters(index = "0", paramLabel = "NAME", description = "The function.")
  String name = "";

  @Parameters(index = "1", arity = "0..1", paramLabel = "PAYLOAD", description = "Text to send.")
  @Nullable String text;

  @Option(names = "--payload", paramLabel = "TEXT", description = "The same as PAYLOAD.")
  @Nullable String namedText;

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description = "Send this file; - is standard input.")
  @Nullable Path file;

  @Option(
      names = "--content-type",
      paramLabel = "TYPE",
      description = "Default: application/json if it is JSON, else by the file's name.")
  @Nullable String contentType;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description = "Makes sending it again safe. Default: random.")
  String id = UUID.randomUUID().toString();

  @Option(
      names = "--weight",
      paramLabel = "N",
      description = "How much its response time counts. Default: 1.")
  @Nullable Integer weight;

  @Option(
      names = "--retries",
      paramLabel = "N",
      description = "Further attempts after a failure. Default: 0.")
  @Nullable Integer retries;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "The longest that it may run. Default: the function's.")
  @Nullable String timeout;

  @Option(
      names = "--deadline",
      paramLabel = "TIME",
      description = "Drop it if it has not started by then.")
  @Nullable String deadline;

  @Option(
      names = "--no-journal",
      description = "Keep it in memory only; a crash may lose or repeat it.")
  boolean noJournal;

  @Option(
      names = "--stay",
      paramLabel = "site|edge",
      description = "Keep it in its home's site, or out of the cloud.")
  JobSpec.@Nullable Stay stay;

  @Option(names = "--json", description = "Print the final job as JSON, in place of the answer.")
  boolean json;

  @Override
  int run(Terminal terminal) throws InterruptedException {
    Target route =
        new Target("/v1/functions/" + Flags.accepted(() -> CallFields.checkName(name)) + "/call")
            .with("id", id)
            .with("weight", weight)
            .with("retries", retries)
            .with("timeout", timeout)
            .with("deadline", deadline)
            .with("journal", !noJournal)
            .with("stay", stay)
            .with("wait", "30m");
    byte[] payload = payload();
    NodeApi api = node.api();
    PrintStream out =
        json ? new PrintStream(OutputStream.nullOutputStream(), false, UTF_8) : System.out;
    try {
      if (!LogRelay.copy(
          api.call(route, !noJournal, typeOf(payload), payload, terminal::note), out)) {
        return LogRelay.READER_LEFT;
      }
    } catch (EdgewiseException failure) {
      if (!json || (failure.status() != 502 && failure.status() != 504)) {
        throw failure;
      }
    }
    if (!json) {
      return ExitCode.OK;
    }
    Job call = api.get(new NodeApi.JobRef(id, null, null));
    terminal.json(call);
    return call.state() == JobState.SUCCEEDED ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private byte[] payload() {
    if (Stream.of(text, namedText, file).filter(Objects::nonNull).count() > 1) {
      throw new UsageException("give the payload once: as PAYLOAD, with --payload or with --file");
    }
    String typed = text == null ? namedText : text;
    if (typed != null) {
      return typed.getBytes(UTF_8);
    }
    if (file == null && readsATerminal()) {
      return new byte[0];
    }
    try (InputStream input =
        file == null || file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
      byte[] bytes = input.readNBytes(FunctionSpec.MAX_BODY_BYTES + 1);
      if (bytes.length > FunctionSpec.MAX_BODY_BYTES) {
        throw new UsageException(
            "the payload is larger than the limit of " + new ByteSize(FunctionSpec.MAX_BODY_BYTES));
      }
      return bytes;
    } catch (IOException e) {
      throw new UsageException(
          "cannot read "
              + (file == null ? "standard input" : file)
              + ": "
              + BadInputException.describe(e),
          e);
    }
  }

  // Java has no console once the output is piped, although the input may still be the terminal.
  private static boolean readsATerminal() {
    try {
      return Path.of("/dev/stdin").toRealPath().toString().matches("/dev/(pts/|tty|console).*");
    } catch (IOException aPipeOrNoSuchDevice) {
      return Terminal.console().isPresent();
    }
  }

  private String typeOf(byte[] payload) {
    if (contentType != null) {
      if (!CallFields.isMediaType(contentType)) {
        throw new UsageException("--content-type takes a media type, like image/jpeg");
      }
      return contentType;
    }
    try {
      if (!TypedInput.JSON.parse(payload).isMissingNode()) {
        return "application/json";
      }
    } catch (IllegalArgumentException notJson) {
      // Its name may say what it is.
    }
    return requireNonNullElse(
        file == null ? null : URLConnection.guessContentTypeFromName(file.toString()),
        "application/octet-stream");
  }
}
