package dev.edgewise.coordinator;

import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.server.http.Browser;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.Keys;

/** The parts of the web page that only a fleet fills. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class WebCoordinatorTest {
  /** Its machines never join, so a lease of 1.00 stays almost wholly unused. */
  private static final String CLOUD =
      """
      cloud: {exchangeRate: 1h, budget: 10, tiers: [
        {name: regional, cap: 1, lease: 10h, up: ['true'], down: ['true'],
         machines: [{name: small, price: 0.1, startup: 1s}]}]}""";

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource
  void aPrepaidLeaseIsNotShownAsSpent(Browser.Make make) {
    try (Browser browser = new Browser(make, directory.resolve("browser"));
        TestFleet fleet = new TestFleet(directory, CLOUD)) {
      signIn(browser, fleet.coordinator);
      browser.awaitText("#cloud", "0.00 spent", "Each tenant", "10.00 of 10.00 left");

      fleet.coordinator.submit(JobSpec.command("true").require("tier", "regional"));

      browser.awaitText("#cloud", "set aside for rented machines", "1 of 1");
      assertThat(fleet.coordinator.get("/v1/spend").json().at("/charges/0/cost").asDouble())
          .isGreaterThanOrEqualTo(1);
      assertThat(Double.parseDouble(browser.find("#cloud strong").getText())).isLessThan(0.1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTakeoverIsNamedAndItsJobsAreCountedOnce(Browser.Make make) {
    try (Browser browser = new Browser(make, directory.resolve("browser"));
        TestFleet fleet = new TestFleet(directory)) {
      TestNode gate = fleet.join("gate", "north");
      TestNode shed = fleet.join("shed", "north");
      signIn(browser, gate);
      browser.awaitText("#nodes [data-key=shed]", "up gate 0/1");
      eventually(
          () ->
              shed.submit(JobSpec.command("true").id("kept").copies(2).require("never", "there")));
      browser.awaitText("#figure-unfinished strong", "1");

      shed.close();
      browser.awaitText("#missing", "no answer from shed");
      eventually(
          () -> assertThat(gate.post("/v1/nodes/shed/takeover", "").status()).isEqualTo(200));

      browser.awaitText("#nodes [data-key=shed]", "taken over by gate");
      assertThat(browser.find("#nodes [data-key=shed]").getText()).doesNotContain("0/1");
      browser.awaitText("#figure-unfinished", "Unfinished jobs\n1\n", "of work left");
      browser.find("#find-id").sendKeys("kept", Keys.ENTER);
      browser.awaitText("#job-facts", "home gate");
    }
  }

  private static void signIn(Browser browser, TestNode node) {
    browser.driver.get(node.node.url() + "/#token=" + TestNode.TOKEN);
  }
}
