package dev.edgewise.node.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.edgewise.node.server.TestNode;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.firefox.FirefoxDriver;
import org.openqa.selenium.firefox.FirefoxOptions;
import org.openqa.selenium.firefox.GeckoDriverService;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;

/** A headless browser from the path, with the few gestures that the page's tests need. */
public final class Browser implements AutoCloseable {
  public enum Make {
    CHROMIUM,
    FIREFOX
  }

  public final RemoteWebDriver driver;

  /** Skips the test if the browser or its driver is missing. It takes any node's certificate. */
  public Browser(Make make, Path profile) {
    driver = make == Make.CHROMIUM ? chromium(profile) : firefox();
  }

  private static RemoteWebDriver firefox() {
    FirefoxOptions options =
        new FirefoxOptions()
            .setBinary(onPath("firefox-esr").toPath())
            .addArguments("--headless", "--width=1400", "--height=1100")
            // With no names to resolve, it can reach nothing but the nodes.
            .addPreference("network.dns.disabled", true)
            .addPreference("network.proxy.type", 0)
            .setAcceptInsecureCerts(true);
    return new FirefoxDriver(
        new GeckoDriverService.Builder().usingDriverExecutable(onPath("geckodriver")).build(),
        options);
  }

  private static RemoteWebDriver chromium(Path profile) {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--no-proxy-server",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1400,1100",
                "--user-data-dir=" + profile);
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setAcceptInsecureCerts(true);
    return new ChromeDriver(
        new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
        options);
  }

  /** Only Chromium takes these. */
  void devTools(String command, Map<String, Object> parameters) {
    ((ChromeDriver) driver).executeCdpCommand(command, parameters);
  }

  public WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  /** Presses keys wherever the focus is. */
  void press(CharSequence... keys) {
    driver.switchTo().activeElement().sendKeys(keys);
  }

  public void awaitText(String selector, String... parts) {
    await(() -> assertThat(find(selector).getText()).contains(parts));
  }

  /** Waits through redraws and reloads, in which an element may be missing. */
  void await(ThrowingRunnable assertion) {
    Awaitility.await()
        .atMost(TestNode.PATIENCE)
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(assertion);
  }

  /**
   * Returns Chromium's errors since the last call: of scripts, of requests and of the security
   * policy.
   */
  List<String> errors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .filter(entry -> entry.getLevel().equals(Level.SEVERE))
        .map(LogEntry::getMessage)
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static File onPath(String program) {
    Optional<File> found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .map(directory -> new File(directory, program))
            .filter(File::canExecute)
            .findFirst();
    assumeTrue(
        found.isPresent() || System.getenv("CI") != null,
        "the page's tests need " + program + " on the path");
    return found.orElseThrow();
  }
}
