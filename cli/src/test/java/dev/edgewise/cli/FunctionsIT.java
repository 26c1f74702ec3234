package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.cli.Installation.Result;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Functions as real processes, through the verbs and the route for bytes. */
class FunctionsIT {
  private static final String PYTHON = "/usr/bin/python3";

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @TempDir Path scratch;
  private Installation edgewise;
  private Path app;

  @BeforeEach
  void install() throws Exception {
    StartedNode.needsRootAnd("python3", "bwrap");
    Files.setPosixFilePermissions(scratch, PosixFilePermissions.fromString("rwxrwxrwx"));
    edgewise = new Installation(scratch);
    app =
        Files.copy(
            Path.of(getClass().getResource("/instance.py").toURI()), scratch.resolve("app.py"));
  }

  @AfterEach
  void stop() {
    if (edgewise != null) {
      edgewise.close();
    }
  }

  private StartedNode start(String name, String settings) throws IOException {
    return StartedNode.start(edgewise, List.of(), scratch, name, settings);
  }

  private Result deploy(StartedNode node, String name, String listensOn, String... flags)
      throws Exception {
    return node.verb(
        Stream.of(
                Stream.of("function", "deploy", name, "--input", app.toString()),
                Stream.of(flags),
                Stream.of("--", PYTHON, "app.py", listensOn))
            .flatMap(words -> words)
            .toArray(String[]::new));
  }

  private static HttpRequest.Builder request(StartedNode node, String route) {
    return HttpRequest.newBuilder(URI.create(node.url() + route))
        .header("Authorization", "Bearer " + StartedNode.TOKEN);
  }

  private HttpResponse<byte[]> call(StartedNode node, String target, String type, byte[] payload)
      throws Exception {
    return http.send(
        request(node, "/v1/functions/" + target)
            .header("Content-Type", type)
            .POST(HttpRequest.BodyPublishers.ofByteArray(payload))
            .build(),
        HttpResponse.BodyHandlers.ofByteArray());
  }

  /** Returns the status and the body. */
  private String say(StartedNode node, String query, String payload) throws Exception {
    HttpResponse<byte[]> answer =
        call(node, "f/call" + query, "text/plain", payload.getBytes(UTF_8));
    return answer.statusCode() + " " + new String(answer.body(), UTF_8);
  }

  private JsonNode who(StartedNode node) throws Exception {
    String answer = say(node, "", "who");
    assertThat(answer).startsWith("200 ");
    return Wire.mapper().readTree(answer.substring(4));
  }

  private static boolean isRunning(long pid) throws IOException {
    try {
      return !Files.readString(Path.of("/proc/" + pid + "/stat")).contains(") Z ");
    } catch (NoSuchFileException gone) {
      return false;
    }
  }

  @ParameterizedTest
  @CsvSource({"port, HTTP/1.0", "port, HTTP/1.1", "socket, HTTP/1.1"})
  void oneInstanceAnswersEveryCallByteForByte(String listensOn, String protocol) throws Exception {
    try (StartedNode node = start("gate", "slots: 1")) {
      deploy(node, "f", listensOn, "-e", "PROTOCOL=" + protocol).succeeded();
      JsonNode before = who(node);

      for (int size : List.of(0, 1, 64 << 10, (64 << 10) + 1, (512 << 10) + 1, 16 << 20)) {
        byte[] frame = new byte[size];
        new Random(size).nextBytes(frame);
        for (String query : List.of("", "?journal=false")) {
          HttpResponse<byte[]> answer = call(node, "f/call" + query, "image/jpeg", frame);

          assertThat(answer.statusCode()).as(() -> new String(answer.body(), UTF_8)).isEqualTo(200);
          assertThat(Arrays.equals(answer.body(), frame)).as("%d bytes%s", size, query).isTrue();
          assertThat(answer.headers().firstValue("Content-Type")).hasValue("image/jpeg");
        }
      }
      assertThat(who(node)).isEqualTo(before);
    }
  }

  @Test
  void callIsAJobThatTheVerbsKnow() throws Exception {
    Path model = Files.writeString(scratch.resolve("weights"), "one");
    try (StartedNode node = start("gate", "slots: 2")) {
      assertThat(deploy(node, "f", "port", "--input", "model=" + model).succeeded().out())
          .contains("version 1, and warm on gate");

      assertThat(
              node.verb("call", "f", "--id", "c", "--weight", "5", "{\"a\": 1.10}")
                  .succeeded()
                  .out())
          .isEqualTo("{\"a\": 1.10}");
      assertThat(node.job("c").result()).hasToString("{\"a\":1.10}");
      assertThat(node.job("c").spec().weight()).isEqualTo(5);
      assertThat(node.verb("explain", "c").out()).contains("chosen by");
      assertThat(node.verb("call", "f", "--id", "c", "other").err())
          .contains("belongs to a job with other content");
      assertThat(node.verb("run", "--function", "f", "--payload", "\"who\"").succeeded().out())
          .contains("\"model\" : \"one\"");
      assertThat(node.verb("run", "--function", "f", "--input", model.toString()).succeeded().out())
          .isEqualTo("\"one\"\n");
      assertThat(node.verb("export").succeeded().out()).contains("function:f");
      assertThat(node.verb("function", "list").out()).contains("1 idle on gate");
      assertThat(node.verb("function", "logs", "f").out()).contains("POST / HTTP/1.1");
      assertThat(say(node, "?wieght=2", "")).contains("400 ", "the nearest valid one is 'weight'");
      assertThat(say(node, "?journal=no", "")).contains("400 ", "journal must be true or false");
      assertThat(call(node, "f/call", "a/b", new byte[(16 << 20) + 1]).statusCode()).isEqualTo(413);

      node.verb("function", "remove", "f").succeeded();
      assertThat(node.verb("call", "f").exitCode()).isEqualTo(2);
      assertThat(node.verb("audit", "--action", "function").out())
          .contains("function.deploy", "version 1", "function.remove");
    }
  }

  @Test
  void instanceThatMisbehavesFailsOnlyItsOwnCall() throws Exception {
    try (StartedNode node = start("gate", "slots: 1")) {
      deploy(node, "f", "port", "--timeout", "5s").succeeded();
      JsonNode first = who(node);

      assertThat(say(node, "", "raise")).contains("502 ", "the function gave no answer");
      assertThat(say(node, "", "vast")).contains("502 ", "larger than the limit of 16MiB");
      assertThat(who(node)).isEqualTo(first);

      assertThat(say(node, "?id=c", "crash")).contains("502 ", "its instance exited with code 7");
      node.awaitLog("c", "last words");
      assertThat(node.verb("function", "list").err()).contains("exited with code 7: last words");
      assertThat(say(node, "", "flood")).contains("502 ", "wrote more than 16MiB of output in 10s");
      long hung = who(node).get("pid").asLong();
      assertThat(say(node, "", "hang")).contains("504 ", "timeout of 5s");

      assertThat(who(node).get("pid").asLong()).isNotEqualTo(hung);
      assertThat(isRunning(hung)).isFalse();
      assertThat(
              http.send(request(node, "/metrics").build(), HttpResponse.BodyHandlers.ofString())
                  .body())
          .contains(
              "edgewise_instances_started_total 4",
              "edgewise_instances_failed_total 3",
              "edgewise_instances_ready 1");

      assertThat(say(node, "", "bye")).isEqualTo("200 bye");
      assertThat(say(node, "", "never sent to the one that has left")).startsWith("200 ");
    }
  }

  @Test
  void versionsChangeUnderLoadAndOneThatDoesNotStartChangesNothing() throws Exception {
    Path model = Files.writeString(scratch.resolve("model"), "one");
    ExecutorService callers = Executors.newFixedThreadPool(3);
    try (StartedNode node = start("gate", "slots: 2")) {
      deploy(node, "f", "port", "--input", "model=" + model).succeeded();
      AtomicBoolean done = new AtomicBoolean();
      Callable<Set<String>> caller =
          () -> {
            Set<String> seen = new HashSet<>();
            while (!done.get()) {
              seen.add(who(node).get("model").asText());
            }
            return seen;
          };
      List<Future<Set<String>>> streams =
          Stream.generate(() -> callers.submit(caller)).limit(3).toList();

      deploy(node, "f", "socket", "--input", "model=" + Files.writeString(model, "two"))
          .succeeded();
      assertThat(who(node).get("model").asText()).isEqualTo("two");
      Result broken = node.verb("function", "deploy", "f", "--", PYTHON, "-c", "import absent");
      Result deaf =
          node.verb("function", "deploy", "f", "--start-timeout", "1s", "--", "sleep", "3600");
      done.set(true);

      assertThat(broken.exitCode()).isOne();
      assertThat(broken.err())
          .contains("version 2 goes on serving", "Traceback", "No module named 'absent'");
      assertThat(deaf.err()).contains("did not listen on $PORT or $EDGEWISE_SOCKET");
      for (Future<Set<String>> stream : streams) {
        assertThat(stream.get()).containsExactlyInAnyOrder("one", "two");
      }
    } finally {
      callers.shutdownNow();
    }
  }

  @Test
  void noInstanceOutlivesItsNodeAndTheFunctionSurvivesARestart() throws Exception {
    try (OwnCgroups cgroups = new OwnCgroups()) {
      List<String> prefix = cgroups.delegatedTo("root");
      StartedNode crashed = StartedNode.start(edgewise, prefix, scratch, "gate", "slots: 1");
      deploy(crashed, "f", "port").succeeded();
      long server = who(crashed).get("pid").asLong();
      long daemon = Long.parseLong(say(crashed, "", "daemon").substring(4));

      crashed.crash();
      patiently().until(() -> !isRunning(server) && !isRunning(daemon));

      long next;
      try (StartedNode node = StartedNode.start(edgewise, prefix, scratch, "gate", "slots: 1")) {
        next = who(node).get("pid").asLong();
      }
      assertThat(isRunning(next)).isFalse();
      assertThat(cgroups.beneath()).isEmpty();
    }
  }

  @Test
  void largeFrameAndItsAnswerCrossToTheNodeThatHasTheFunction() throws Exception {
    try (StartedNode worker = start("worker", "slots: 1")) {
      Matcher address = Pattern.compile("--join ([\\d.:]+)").matcher(worker.running().err());
      assertThat(address.find()).isTrue();
      try (StartedNode gate = start("gate", "slots: 0\njoin: ['" + address.group(1) + "']")) {
        patiently()
            .until(() -> gate.verb("nodes").out(), nodes -> nodes.matches("(?s).*worker .* up .*"));
        assertThat(deploy(gate, "f", "socket").succeeded().out()).contains("warm on worker");

        for (int size : List.of(1_000, 500_000, 9 << 20)) {
          byte[] frame = new byte[size];
          new Random(size).nextBytes(frame);
          HttpResponse<byte[]> answer = call(gate, "f/call?journal=false", "image/png", frame);

          assertThat(Arrays.equals(answer.body(), frame)).as("%d bytes", size).isTrue();
          assertThat(answer.headers().firstValue("Edgewise-Node")).hasValue("worker");
        }
      }
    }
  }

  @Test
  void instanceInASandboxWithNoNetworkHasItsSecretItsLimitAndNoOtherSocket() throws Exception {
    Path other = scratch.resolve("other.sock");
    try (OwnCgroups cgroups = new OwnCgroups();
        ServerSocketChannel bystander =
            ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(other));
        StartedNode node =
            StartedNode.start(
                edgewise,
                cgroups.delegatedTo("root"),
                scratch,
                "gate",
                "slots: 1\nisolation: sandbox\nsandbox: {network: false}")) {
      http.send(
          request(node, "/v1/secrets/key").PUT(HttpRequest.BodyPublishers.ofString("hush")).build(),
          HttpResponse.BodyHandlers.discarding());
      deploy(node, "f", "socket", "--secret", "KEY=key", "--memory", "64MiB").succeeded();

      assertThat(who(node).get("key").asText()).isEqualTo("hush");
      assertThat(say(node, "", "hog")).contains("502 ", "memory");
      assertThat(who(node).get("pid").asInt()).isLessThan(10);
      assertThat(node.verb("function", "list", "--json").out()).doesNotContain("hush");

      assertThat(deploy(node, "link", other.toString(), "--start-timeout", "2s").exitCode())
          .isOne();
      assertThat(((ServerSocketChannel) bystander.configureBlocking(false)).accept()).isNull();
    }
  }
}
