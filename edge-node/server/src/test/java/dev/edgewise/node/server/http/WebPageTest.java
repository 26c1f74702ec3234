package dev.edgewise.node.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.server.TestNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

@EnabledOnOs(OS.LINUX)
class WebPageTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

  @AutoClose private static Browser browser;
  @AutoClose private static TestNode node;
  @TempDir private static Path directory;

  @BeforeAll
  static void start() {
    browser = new Browser(Browser.Make.CHROMIUM, directory.resolve("browser"));
    node = TestNode.start(directory, "solo");
    for (int job = 0; job < 55; job++) {
      node.submit(JobSpec.handler("edgewise.echo").id("old-" + job));
    }
    node.finished("old-54");
  }

  @BeforeEach
  void open() {
    browser.driver.get("about:blank");
    browser.driver.get(node.node.url() + "/#token=" + TestNode.TOKEN);
    browser.awaitText("#nodes", "solo", "up");
  }

  @AfterEach
  void theConsoleHasNoErrors() {
    assertThat(browser.errors()).isEmpty();
  }

  @Test
  void aTokenLeavesTheAddressAndIsNeededForAnyData() {
    assertThat(browser.driver.getCurrentUrl()).isEqualTo(node.node.url() + "/");

    browser.find("#sign-out").click();
    browser.awaitText("#sign-in", "Token");
    browser.press("wrong", Keys.ENTER);
    browser.awaitText("#sign-in", "does not accept");
    assertThat(browser.driver.getPageSource()).doesNotContain("solo");
    assertThat(browser.errors()).isNotEmpty().allMatch(error -> error.contains("401"));

    browser.press(" " + TestNode.TOKEN, Keys.ENTER);
    browser.awaitText("#ratio", "at most", "where 1 is best", "the latest");
    browser.awaitText("#learning", "solo");
  }

  @Test
  void aJobIsSubmittedReadAndCancelledByKeyboardAndItsTextStaysText() {
    browser.find("#open-submit").sendKeys(Keys.ENTER);
    browser.press(
        "echo '" + MARKUP + "'; sleep 600",
        Keys.TAB,
        "typed",
        Keys.TAB,
        Keys.TAB,
        "soon",
        Keys.ENTER);
    browser.awaitText("#submit-problem", "'soon' is not a duration");
    assertThat(browser.errors()).singleElement().asString().contains("400");
    browser.press(Keys.BACK_SPACE.toString().repeat(4), "1m", Keys.ENTER);

    browser.awaitText("#log", MARKUP);
    browser.awaitText("#job-facts", "running on solo", MARKUP);
    browser.awaitText("#explain tr.chosen", "solo/0");
    assertThat(browser.count("#job img, #job b")).isZero();

    browser.press(Keys.chord(Keys.SHIFT, Keys.TAB), Keys.ENTER);
    node.awaitState("typed", JobState.CANCELLED);
    browser.awaitText("#job-facts", "cancelled");
    browser.press(Keys.ESCAPE);
    browser.awaitText("#jobs tbody tr", "typed", "cancelled");
    assertThat(browser.find("#timeout").getDomProperty("value")).isEmpty();
  }

  @Test
  void theTimelineShowsAPauseAndOpensAJob() {
    node.submit(timedWork("long", 10));
    node.awaitState("long", JobState.RUNNING);
    node.submit(timedWork("urgent", 1).weight(9));
    browser.await(() -> assertThat(browser.count("[data-key*='/long/'] .pause")).isOne());
    browser.await(() -> assertThat(browser.count("[data-key*='/urgent/'] rect")).isOne());

    browser.find("#timeline").sendKeys(Keys.ARROW_LEFT, Keys.ARROW_LEFT);
    browser.awaitText("#timeline-caption", "long: paused on solo", "1 pause");
    browser.press(Keys.ENTER);
    browser.awaitText("#job-facts", "paused on solo");

    List.of("long", "urgent")
        .forEach(id -> node.send("DELETE", "/v1/jobs/" + id, "", TestNode.TOKEN));
  }

  @Test
  void theListHoldsOnePageAtATime() {
    browser.await(() -> assertThat(browser.count("#jobs tbody tr")).isEqualTo(50));
    assertThat(browser.count("[data-key$='/old-0']")).isZero();

    browser.find("#older").click();

    browser.await(() -> assertThat(browser.count("[data-key$='/old-0']")).isOne());
    assertThat(browser.count("[data-key$='/old-54']")).isZero();
  }

  @Test
  void itFitsAPhoneAndFollowsTheSystemsTheme() {
    String light = browser.find("body").getCssValue("background-color");
    browser.devTools(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", "dark"))));
    browser.devTools(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 360, "height", 740, "deviceScaleFactor", 1, "mobile", false));

    assertThat(browser.find("body").getCssValue("background-color")).isNotEqualTo(light);
    browser.await(
        () ->
            assertThat(
                    (Long)
                        browser.driver.executeScript("return document.documentElement.scrollWidth"))
                .isLessThanOrEqualTo(360));

    browser.devTools("Emulation.clearDeviceMetricsOverride", Map.of());
  }

  private static JobSpec.Builder timedWork(String id, int minutes) {
    return JobSpec.handler("edgewise.timed-work")
        .id(id)
        .payload(Map.of("work", minutes + "m"))
        .estimate(Duration.ofMinutes(minutes));
  }
}
