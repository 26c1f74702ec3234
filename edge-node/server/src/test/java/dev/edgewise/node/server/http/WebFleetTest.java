package dev.edgewise.node.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.TestNode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.Keys;

/** The page in both browsers, served over TLS by one node of two. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
@ParameterizedClass
@EnumSource(Browser.Make.class)
class WebFleetTest {
  private static final String FRONT = "{https: true, slots: 0, copies: 1}";
  private static final String MARKUP = "<img src=x>";

  @Parameter Browser.Make make;
  private static Browser browser;

  @TempDir private Path directory;
  @AutoClose private TestNode home;
  @AutoClose private TestNode front;

  @BeforeParameterizedClassInvocation
  static void startBrowser(Browser.Make make, @TempDir Path profile) {
    browser = new Browser(make, profile);
  }

  @AfterParameterizedClassInvocation
  static void stopBrowser() {
    if (browser != null) {
      browser.close();
      browser = null;
    }
  }

  @BeforeEach
  void start() {
    home = TestNode.start(directory, "home", "{slots: 2, copies: 1}");
    front = TestNode.start(directory, "front", FRONT, home.joinSetting());
    home.awaitUp(2);
    signIn(TestNode.TOKEN);
  }

  private void signIn(String token) {
    browser.driver.get("about:blank");
    browser.driver.get(front.node.url() + "/#token=" + token);
    browser.awaitText("#nodes", "home", "front");
  }

  /** Asks the serving node as its page would, and returns the answer's text. */
  private String post(String path, String body) {
    return (String)
        browser.driver.executeAsyncScript(
            "const [path, body, token, done] = arguments;"
                + " fetch(path, {method: 'POST', body, headers: {Authorization: `Bearer ${token}`}}).then((answer) => answer.text()).then(done)",
            path,
            body,
            TestNode.TOKEN);
  }

  private String token(String role, String tenant) {
    String issued =
        post("v1/tokens", "{\"role\": \"%s\", \"tenant\": \"%s\"}".formatted(role, tenant));
    return Wire.read(issued.getBytes(UTF_8), JsonNode.class).get("token").asText();
  }

  private void open(String id) {
    browser.find("#find-id").clear();
    browser.find("#find-id").sendKeys(id, Keys.ENTER);
    browser.awaitText("#job-title", id);
  }

  @Test
  void noSilenceLooksLikeAnAllClear() {
    assertThat(browser.driver.getCurrentUrl()).startsWith("https://");
    IntStream.range(0, 5)
        .forEach(job -> home.submit(JobSpec.command("true").require("never", "there")));
    browser.awaitText("#figure-unfinished", "5");

    home.close();
    browser.awaitText("#missing", "no answer from home");
    browser.awaitText("#figure-unfinished", "5", "last known figures of home");
    browser.awaitText("#cache", "home");

    // A frozen node neither answers nor refuses.
    browser.driver.executeScript("window.fetch = () => new Promise(() => {})");
    browser.awaitText("#age", "old");
    browser.awaitText("#fleet-problem", "out of date");
  }

  @Test
  void theTotalsCountEachSlotOfAWideJobAndEachTaskOfAnArray() {
    home.submit(JobSpec.command("sleep", "600").id("wide").cpus(2));
    home.submit(JobSpec.command("true").array("1-5000").require("never", "there"));

    browser.awaitText("#figure-slots", "2 of 2");
    browser.awaitText("#nodes [data-key=home]", "2/2");
    browser.awaitText("#figure-unfinished", "5,002");

    open("wide");
    browser.find("#cancel-job").click();
    browser.awaitText("#job-facts", "cancelled");
    browser.awaitText("#figure-slots", "0 of 2");
  }

  @Test
  void aFunctionIsListedWithItsInstanceAndCalls() {
    String server =
        """
        import os
        from http.server import BaseHTTPRequestHandler, HTTPServer
        class Empty(BaseHTTPRequestHandler):
            def do_POST(self):
                self.rfile.read(int(self.headers["Content-Length"]))
                self.send_response(204)
                self.end_headers()
        HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Empty).serve_forever()
        """;
    String function = Wire.tree(Map.of("command", List.of("python3", "-c", server))).toString();
    browser.awaitText("#functions", "No functions");

    assertThat(home.send("PUT", "/v1/functions/detect", function, TestNode.TOKEN).status())
        .isBetween(200, 201);
    assertThat(home.post("/v1/functions/detect/call", "{}").status()).isEqualTo(200);

    browser.awaitText("#functions tbody", "detect default 1 1 idle 1");
    home.close();
    browser.awaitText("#functions", "detect", "no answer from home");
  }

  @Test
  void aLogOutlastsARestartAndKeepsItsAttemptsApart() throws IOException {
    String script =
        "printf '10%%\\r100%%\\n\\033[31m%s\\033[0m try %s\\n' \"$1\" $EDGEWISE_ATTEMPT;"
            + " until [ -e \"$2\" ]; do sleep 0.1; done; [ $EDGEWISE_ATTEMPT = 2 ]";
    Path signal = directory.resolve("go-on");
    home.submit(
        JobSpec.command("sh", "-c", script, "sh", MARKUP, signal.toString())
            .id("twice")
            .retries(1));
    browser.find("#pause").click();
    open("twice");
    browser.awaitText("#log", "100%\n" + MARKUP + " try 1");

    String port = "httpPort: " + URI.create(front.node.url()).getPort();
    front.close();
    browser.awaitText("#log", "broken off");
    Files.createFile(signal);
    home.finished("twice");
    front = TestNode.start(directory, "front", FRONT, port, home.joinSetting());

    browser.awaitText("#job-facts", "succeeded");
    browser.awaitText(
        "#log", "Attempt 1\n100%\n" + MARKUP + " try 1\nAttempt 2\n100%\n" + MARKUP + " try 2");
    assertThat(browser.find("#log .bad").getText()).isEqualTo(MARKUP);
  }

  @Test
  void eachRoleIsOfferedWhatItMayDoAndALostAnswerMakesNoSecondJob() {
    String reader = token("read", "lab");
    signIn(token("submit", "lab"));
    browser.driver.executeScript(
        "const real = fetch; window.fetch = (path, options) => real(path, options).then((answer) => {"
            + " if (options.method !== 'POST') return answer; window.fetch = real; throw new TypeError('lost'); })");
    browser.find("#open-submit").click();
    browser.find("#work").sendKeys("sleep 600");
    browser.find("#send").click();
    browser.awaitText("#submit-problem", "does not answer");
    browser.find("#send").click();
    browser.awaitText("#job-facts", "running on home");
    String id = browser.find("#job-title").getText();
    assertThat(home.get("/v1/jobs").json().get("items")).hasSize(1);

    signIn(reader);
    browser.awaitText("#viewer", "read token of tenant lab");
    browser.awaitText("#tenants", "lab", "has 1 slot");
    open(id);
    browser.awaitText("#job-facts", "running on home");
    assertThat(List.of("#open-submit", "#cancel-all", "#cancel-job"))
        .noneMatch(control -> browser.find(control).isDisplayed());

    signIn(TestNode.TOKEN);
    browser.find("#tags").sendKeys("not=listed", Keys.ENTER);
    browser.awaitText("#jobs", "No job matches");
    open(id);
    browser.awaitText("#job-facts", "tenant lab");
    browser.find("#cancel-job").click();
    browser.awaitText("#job-facts", "cancelled");
  }

  @Test
  void aPipelineIsDrawnAndItsStepsAreCancelledAndRunAgainTogether() {
    assertThat(
            home.post(
                    "/v1/pipelines",
                    """
        {"name": "p", "jobs": [
          {"id": "p.split", "command": ["true"], "array": "1-3"},
          {"id": "p.check", "command": ["false"], "after": ["p.split"]},
          {"id": "p.merge", "command": ["true"], "after": ["p.split", "p.check"]},
          {"id": "p.stuck", "command": ["true"], "requires": {"never": "there"}}]}
        """)
                .status())
        .isEqualTo(202);
    home.submit(JobSpec.command("true").id("bystander").require("never", "there"));
    home.send(
        "PUT",
        "/v1/schedules/yearly",
        "{\"cron\": \"@yearly\", \"job\": {\"command\": [\"true\"]}}",
        TestNode.TOKEN);
    home.finished("p.merge");
    browser.awaitText("#schedules", "yearly");
    browser.awaitText("#jobs", "3 of 3 tasks succeeded");
    assertThat(browser.count("#jobs tbody tr")).isEqualTo(5);

    open("p.merge");
    browser.await(() -> assertThat(browser.count("#pipeline .step")).isEqualTo(4));
    assertThat(browser.count("#pipeline .edge")).isEqualTo(3);
    assertThat(browser.count("#pipeline .step.failed")).isOne();
    browser.find("#job-facts [data-tag=pipeline]").click();
    browser.await(() -> assertThat(browser.count("#jobs tbody tr")).isEqualTo(4));

    browser.find("#cancel-all").click();
    browser.awaitText("#confirm", "Cancel 1 job", "pipeline=p");
    browser.find("#confirm-yes").click();
    browser.awaitText("#jobs-message", "Cancelled 1 job");
    browser.find("#rerun-all").click();
    browser.awaitText("#confirm", "Run again 1 job");
    browser.find("#confirm-yes").click();
    browser.awaitText("#jobs-message", "Submitted 2 jobs again");
    assertThat(home.get("/v1/jobs/bystander").job().state()).isEqualTo(JobState.QUEUED);
  }
}
