package io.weft.system.web;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.testing.Prerequisites;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.Workspace;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.assertj.core.api.Assertions;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.remote.RemoteWebDriver;

/**
 * Headless Chromium with a new profile. Pages change by themselves, so each step waits its turn.
 */
final class Browser implements AutoCloseable {
  final RemoteWebDriver driver;
  private final ChromeDriverService service;

  Browser(String... moreArguments) throws IOException {
    this(Map.of(), moreArguments);
  }

  Browser(Map<String, String> environment, String... moreArguments) throws IOException {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--window-size=1360,900",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .addArguments(moreArguments);
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(onPath("chromedriver"))
            .withEnvironment(environment)
            .build();
    service.start();
    driver = new RemoteWebDriver(service.getUrl(), options, /* enableTracing= */ false);
  }

  /** Returns the link that it used. */
  @CanIgnoreReturnValue
  String signIn(Workspace workspace) {
    String link = workspace.weft("ui").succeeded().stdout().strip();
    signIn(link, System.getProperty("user.name"));
    return link;
  }

  void signIn(String link, String user) {
    // Otherwise the last user's page could pass for the new one.
    driver.get("about:blank");
    driver.get(link);
    awaitText(".user", user);
  }

  /** Returns all the text of the first element that the CSS selector finds. */
  @CanIgnoreReturnValue
  String awaitText(String selector, String... phrases) {
    eventually(() -> Assertions.assertThat(text(selector)).as(selector).contains(phrases));
    return text(selector);
  }

  /** Waits until the CSS selector finds nothing. */
  void awaitNone(String selector) {
    eventually(() -> Assertions.assertThat(has(selector)).as(selector).isFalse());
  }

  /** Waits until all of the first element that the CSS selector finds is in the window. */
  void awaitInView(String selector) {
    String script =
        """
        const box = arguments[0].getBoundingClientRect();
        return box.height > 0 && box.top >= 0 && box.left >= 0
            && Math.floor(box.bottom) <= innerHeight && Math.floor(box.right) <= innerWidth;
        """;
    eventually(
        () ->
            Assertions.assertThat(driver.executeScript(script, find(selector)))
                .as(selector + " is in view")
                .isEqualTo(true));
  }

  void resize(int width, int height) {
    driver.manage().window().setSize(new Dimension(width, height));
  }

  /** Unlike a window, this can be as narrow as a phone. */
  void setViewport(int width, int height) throws IOException, InterruptedException {
    String command =
        """
        {"cmd": "Emulation.setDeviceMetricsOverride",
         "params": {"width": %d, "height": %d, "deviceScaleFactor": 1, "mobile": false}}
        """
            .formatted(width, height);
    URI devTools =
        URI.create(service.getUrl() + "/session/" + driver.getSessionId() + "/goog/cdp/execute");
    HttpResponse<String> reply =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .build()
            .send(
                HttpRequest.newBuilder(devTools).POST(BodyPublishers.ofString(command)).build(),
                HttpResponse.BodyHandlers.ofString());
    Assertions.assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
  }

  /** Selects the first occurrence of the words in the element that the CSS selector finds. */
  void select(String selector, String words) {
    String script =
        """
        const [element, words] = arguments;
        const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
        while (texts.nextNode() && !texts.currentNode.data.includes(words));
        const start = texts.currentNode.data.indexOf(words);
        getSelection().setBaseAndExtent(texts.currentNode, start, texts.currentNode, start + words.length);
        """;
    awaitText(selector, words);
    eventually(() -> driver.executeScript(script, find(selector), words));
  }

  String selection() {
    return String.valueOf(driver.executeScript("return getSelection().toString()"));
  }

  void click(String selector) {
    eventually(() -> find(selector).click());
  }

  void follow(String linkText) {
    eventually(() -> driver.findElement(By.linkText(linkText)).click());
  }

  void type(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  boolean has(String selector) {
    return !driver.findElements(By.cssSelector(selector)).isEmpty();
  }

  @Override
  public void close() {
    try (service) {
      driver.quit();
    } finally {
      service.stop();
    }
  }

  /** Repeats the step until it passes. */
  static void eventually(Runnable step) {
    Patience.await().ignoreExceptionsInstanceOf(WebDriverException.class).untilAsserted(step::run);
  }

  private String text(String selector) {
    return find(selector).getText();
  }

  private WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  private static File onPath(String program) {
    Optional<Path> found =
        Splitter.on(':')
            .splitToStream(System.getenv("PATH"))
            .map(folder -> Path.of(folder, program))
            .filter(Files::isExecutable)
            .findFirst();
    Prerequisites.require(found.isPresent(), program + " on the PATH");
    return found.orElseThrow().toFile();
  }
}
