package dev.edgewise.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The verbs against a scripted server, for answers that a real node gives only when in trouble. */
class VerbsTest {
  private record Request(String target, String body) {
    String id() {
      return Wire.read(body.getBytes(UTF_8), JobSpec.class).id();
    }
  }

  private record Answer(int status, String body) {}

  @TempDir Path directory;
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final List<Request> requests = new CopyOnWriteArrayList<>();
  private volatile Function<Request, Answer> node = request -> job(request.id(), "queued");
  private HttpServer server;

  @BeforeEach
  void start() throws IOException {
    Files.writeString(directory.resolve("token"), "secret\n");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 64);
    server.createContext("/", this::answer);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void everyFlagReachesItsField() throws IOException {
    String flags =
        "--id a --weight 5 --estimate 200ms --timeout 1m --retries 2 --memory 1GiB --kind k"
            + " -e A=b=c --require gpu=yes";

    assertThat(edgewise("submit", (flags + " -- true").split(" "))).isZero();

    assertThat(out.toString().lines()).containsExactly("a");
    assertThat(json(requests.get(0).body()))
        .isEqualTo(
            json(
                """
                {"id": "a", "command": ["true"], "weight": 5, "estimate": "200ms", "timeout": "1m",
                 "retries": 2, "memory": "1GiB", "kind": "k", "env": {"A": "b=c"},
                 "requires": {"gpu": "yes"}}
                """));
  }

  @ParameterizedTest
  @CsvSource({"--", "--json"})
  void aCommandsArgumentsGoThroughUntouched(String before) throws IOException {
    List<String> command =
        List.of(
            "git", "--help", "--", "@" + directory.resolve("token"), "\"a b\"", "", "${x}", "-e");
    List<String> arguments = new ArrayList<>(List.of(before));
    arguments.addAll(command);

    assertThat(edgewise("submit", arguments.toArray(String[]::new))).isZero();

    assertThat(json(requests.get(0).body()).get("command")).isEqualTo(Wire.tree(command));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          submit --estimate 5 true           | --estimate: '5' is not a duration
          submit --weight 0 true             | weight must be from 1
          submit -e HOME true                | takes NAME=VALUE
          submit --handler h --payload {     | --payload: not valid JSON
          submit jobs.jsonl                  | write --file jobs.jsonl
          submit -f absent.jsonl             | absent.jsonl: no such file
          submit -f jobs.jsonl --weight 2    | the file describes its own jobs
          run --weight 2                     | name a command
          jobs --state done                  | the states are queued
          status ..                          | not a job's id
          """)
  void aMistakeExitsWithTwoAndSendsNothing(String line, String complaint) {
    String[] words = line.split(" ", 2);

    assertThat(edgewise(words[0], words[1].split(" "))).isEqualTo(2);

    assertThat(err.toString()).contains(complaint).hasLineCount(1);
    assertThat(requests).isEmpty();
  }

  @Test
  void aFullNodeIsAskedAgainUnderTheSameId() {
    node =
        request ->
            requests.size() < 3 ? problem(429, "the queue is full") : job(request.id(), "queued");

    assertThat(edgewise("submit", "true")).isZero();

    assertThat(requests).map(Request::id).hasSize(3).containsOnly(out.toString().strip());
    assertThat(err.toString()).contains("the queue is full").hasLineCount(1);
  }

  @Test
  void oneRefusedLineDoesNotHoldUpTheOthers() throws IOException {
    node =
        request -> request.id().equals("j2") ? problem(409, "taken") : job(request.id(), "queued");

    assertThat(edgewise("submit", "--json", "-f", fileOfJobs(3))).isEqualTo(2);

    JsonNode report = json(out.toString());
    assertThat(report.get("items").findValuesAsText("id")).containsExactly("j1", "j3");
    assertThat(report.at("/failed/0/line").asInt()).isEqualTo(2);
    assertThat(err.toString()).contains("jobs.jsonl, line 2: taken", "2 of 3 jobs accepted");
  }

  @Test
  void aFailingNodeEndsABulkSubmitWithAnAccountOfEveryJob() throws IOException {
    node = request -> request.id().equals("j1") ? job("j1", "queued") : problem(503, "disk full");

    assertThat(edgewise("submit", "--json", "-f", fileOfJobs(500))).isEqualTo(1);

    JsonNode report = json(out.toString());
    assertThat(report.get("items")).hasSize(1);
    assertThat(report.get("unsent").asInt()).isPositive().isEqualTo(500 - requests.size());
    assertThat(report.get("failed")).hasSize(requests.size() - 1);
    assertThat(err.toString()).contains("disk full");
  }

  @ParameterizedTest
  @CsvSource({"succeeded, 0", "failed, 1", "lost, 123", "timed-out, 124", "cancelled, 130"})
  void runTellsHowAJobWithoutAnExitCodeEnded(String state, int exitCode) {
    node = request -> request.target().contains("/logs") ? new Answer(200, "") : job("a", state);

    assertThat(edgewise("run", "--handler", "h")).isEqualTo(exitCode);
  }

  @Test
  void runKeepsItsOwnFailureApartFromTheJobs() {
    node = request -> new Answer(404, "<html>");

    assertThat(edgewise("run", "true")).isEqualTo(125);
    assertThat(err.toString()).contains("does not seem to be an Edgewise node");
  }

  @Test
  void anIdStaysOnePathSegment() {
    node = request -> problem(404, "no such job");

    assertThat(edgewise("cancel", "a/../b c?x+", "--home", "n&m")).isEqualTo(2);

    assertThat(requests)
        .map(Request::target)
        .containsExactly("/v1/jobs/a%2F..%2Fb%20c%3Fx%2B?home=n%26m");
  }

  @Test
  void jobsFollowsPagesAndKeepsJobTextHarmless() {
    String page = "{\"items\": [%s], \"next\": %s, \"unreachable\": [\"south\"]}";
    node =
        request ->
            new Answer(
                200,
                request.target().contains("cursor=p2")
                    ? page.formatted(job("second", "queued").body(), "null")
                    : page.formatted(job("first", "queued").body(), "\"p2\""));

    assertThat(edgewise("jobs")).isZero();

    assertThat(out.toString())
        .hasLineCount(3)
        .containsSubsequence("first", "second")
        .doesNotContain("\033");
    assertThat(err.toString()).contains("no answer from south");
  }

  @Test
  void trialsOfAGangChooseTheNumberOfMachinesToo() {
    String spend =
        """
    {"charges": [], "budgets": [], "machines": [], "tiers": [{"name": "t", "machines": 0, "cap": 4,
     "types": [{"name": "box", "price": 1, "slots": 4, "speed": 1, "memory": "8GiB"}]}]}
    """;
    node =
        request -> {
          if (request.target().startsWith("/v1/spend")) {
            return new Answer(200, spend);
          }
          JobSpec gang = Wire.read(request.body().getBytes(UTF_8), JobSpec.class);
          return new Answer(
              200,
              """
              {"id": "%s", "state": "succeeded", "home": "north", "command": ["true"], "runTime": "%ds"}
              """
                  .formatted(gang.id(), 20 + 400 / gang.worldSize()));
        };
    String flags = "--id s --tier t --deadline 150s --cpus 2 --nodes ";

    assertThat(edgewise("advise trials", (flags + "1,2,4 -- true").split(" ")))
        .as(err.toString())
        .isZero();
    assertThat(out.toString())
        .contains("Answer: 2 x box.", "s.t.box.2x2", "s.t.box.4x2", "s.t.box.8x2");
    assertThat(edgewise("advise trials", (flags + "2,5 -- true").split(" "))).isEqualTo(2);
    assertThat(err.toString()).contains("from 1 to 4, the cap of the tier t");
  }

  private int edgewise(String verb, String... arguments) {
    List<String> line = new ArrayList<>(List.of(verb.split(" ")));
    line.add("--url=127.0.0.1:" + server.getAddress().getPort());
    line.add("--token-file=" + directory.resolve("token"));
    line.addAll(List.of(arguments));
    return Main.commandLine()
        .setOut(new PrintWriter(out, true))
        .setErr(new PrintWriter(err, true))
        .execute(line.toArray(String[]::new));
  }

  private String fileOfJobs(int count) throws IOException {
    List<String> lines =
        IntStream.rangeClosed(1, count)
            .mapToObj("{\"id\": \"j%d\", \"handler\": \"h\"}"::formatted)
            .toList();
    return Files.write(directory.resolve("jobs.jsonl"), lines).toString();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      Request request =
          new Request(
              exchange.getRequestURI().toString(),
              new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      requests.add(request);
      Answer answer = node.apply(request);
      exchange.getResponseHeaders().set("Retry-After", "0");
      exchange.sendResponseHeaders(answer.status(), 0);
      exchange.getResponseBody().write(answer.body().getBytes(UTF_8));
    }
  }

  private static Answer job(String id, String state) {
    return new Answer(
        200,
        """
        {"id": "%s", "state": "%s", "home": "north", "command": ["echo", "\\u001b[2J\\nforged"]}
        """
            .formatted(id, state));
  }

  private static Answer problem(int status, String detail) {
    return new Answer(status, "{\"detail\": \"" + detail + "\"}");
  }

  private static JsonNode json(String text) throws IOException {
    return Wire.mapper().readTree(text);
  }
}
