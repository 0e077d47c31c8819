package io.weft.system.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.web.WebPaths;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.web.jobs.Gated;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;

/**
 * The pages of the cluster, its nodes, queues and applications, on a cluster that is in trouble.
 */
@Tag("slow")
class BrowserClusterPagesTest {
  private static final String USER = System.getProperty("user.name");
  private static final String LONG_NAME =
      "insert overwrite table daily_totals_by_region_and_product_line select a, b, c, d, e, f, g, h"
          + " from orders where day = 3 and region in (1, 2)";
  private static final int PHONE_WIDTH = 360;

  /** What lies beside the window, or is cut off by a card that would have to be scrolled. */
  private static final String OFF_SCREEN =
      """
      return [...document.querySelectorAll("#page :is(td, a, button, .state, strong, dd, .card)")]
          .filter((part) => part.getBoundingClientRect().right > innerWidth
              || (part.matches(".card") && part.scrollWidth > part.clientWidth))
          .map((part) => part.outerHTML.slice(0, 200));
      """;

  private static Browser browser;
  private static TestCluster cluster;
  private static Workspace workspace;
  private static WeftClient client;
  private static String site;
  private static ApplicationId job;
  private static ApplicationId holder;
  private static final List<ApplicationId> WAITERS = new ArrayList<>();

  /** One application fills the labelled node and wants more, and seven wait for their turn. */
  @BeforeAll
  static void start() throws IOException {
    browser = new Browser();
    cluster =
        TestCluster.start(
            2,
            Map.of(
                "weft.resourcemanager.node.suspect-after-ms", "3000",
                "yarn.scheduler.capacity.root.default.max-parallel-apps", "1",
                "yarn.scheduler.capacity.root.default.accessible-node-labels", "gpu",
                "yarn.scheduler.capacity.root.accessible-node-labels.gpu.capacity", "100",
                "yarn.scheduler.capacity.root.default.accessible-node-labels.gpu.capacity", "100"));
    workspace = cluster.workspace();
    client = WeftClient.connect(cluster.access());
    workspace.weft("rmadmin", "-replaceLabelsOnNode", cluster.nodeId(1) + "=gpu").succeeded();
    job =
        workspace
            .weft(
                "jar",
                JobJar.build(workspace, Gated.class),
                workspace.write(workspace.newPath("input"), "one\n"),
                workspace.newPath("output"),
                workspace.write(workspace.newPath("gate"), ""),
                "Not this time")
            .succeeded()
            .application();
    holder = run("holder", "--label", "gpu", "-n", "3", "--memory", "2g");
    for (String name :
        List.of("nightly etl 7", "nightly etl 17", "ada", "adam", LONG_NAME, "six", "seven")) {
      WAITERS.add(run(name));
    }
    signIn();
  }

  @AfterAll
  static void stop() {
    try (Browser quit = browser;
        TestCluster stopped = cluster;
        WeftClient closed = client) {
      // Each is closed even if another fails to.
    }
  }

  @Test
  void theWaitingAreCountedAndWhatHoldsThemBackIsALink() {
    open("/");
    browser.awaitText("#waiting", "2 more", "labelled 'gpu'", "limit of running applications");
    browser.follow(holder.toString());
    browser.awaitText("h1", "holder");

    open("/");
    browser.follow("2 more");
    Browser.eventually(() -> assertThat(rows()).hasSize(8));
  }

  @Test
  void labelledNodesUseAndDemandAreInEveryView() {
    open(WebPaths.QUEUES);
    browser.awaitText("[id='queue-root.default:gpu']", "gpu", "4 GiB used, 2 GiB waited for");
    open("/");
    Browser.eventually(() -> assertThat(outline("demanded")).isNotEqualTo(outline("allocated")));

    assertThat(workspace.weft("queue", "-status", "default").succeeded().stdout())
        .contains("On label gpu : used 4 GiB, 2 vcores; pending 2 GiB");
    assertThat(fetch("/metrics"))
        .contains("weft_queue_used_vcores{label=\"gpu\",queue=\"root.default\"} 2.0");
    assertThat(fetch("/ws/v1/cluster/metrics")).contains("\"pendingMB\":2048");
    assertThat(fetch("/ws/v1/cluster/scheduler"))
        .contains("\"partitionName\":\"gpu\",\"used\":{\"memory\":4096");
  }

  @Test
  void aSearchFindsWhatWasMeantAndSurvivesAClickOnAUser() {
    assertFinds("nightly etl 7", WAITERS.get(0));
    browser.click("tbody a[href*='user=']");
    browser.awaitText("form[role=search]", "user: " + USER);
    assertThat(rows()).containsExactly(WAITERS.get(0).toString());

    assertFinds("ada", WAITERS.get(2));
    assertFinds(LONG_NAME, WAITERS.get(4));
    assertFinds(ContainerId.of(holder.attempt(1), 1, 2).toString(), holder);
    assertFinds(holder.attempt(1).toString(), holder);
    assertFinds(job.toString().replace("application", "job"), job);

    open(WebPaths.application(job) + "/attempts?q=map%200%20failed");
    Browser.eventually(() -> assertThat(rows()).singleElement().asString().endsWith("m_000000_0"));
  }

  @Test
  void yarnsAddressesLeadToPagesAndSoDoesAnyOther() {
    open("/cluster/apps/RUNNING");
    Browser.eventually(() -> assertThat(rows()).containsExactly(holder.toString()));
    open("/cluster/appattempt/" + holder.attempt(1));
    browser.awaitText("h1", "holder");
    open("/cluster/nodes/decommissioned");
    browser.awaitText("main", "No node matches");
    open("/no/such/thing");
    browser.awaitText("main", "There is no page at /no/such/thing");
    browser.awaitText(".user", USER);
  }

  @Test
  void usageLeadsFromAUserToTheirMostWastefulWork() {
    Browser.eventually(
        () -> assertThat(fetch(WebPaths.USAGE + ".csv?by=name")).contains("\"holder\",1,"));
    open("/");
    browser.follow("Usage");
    browser.awaitText("#rows tbody", USER, "wasted");
    assertThat(browser.has(".chart rect.used")).isTrue();

    browser.click("#rows tbody a");
    browser.awaitText("#rows tbody", "holder");
    browser.awaitText(".heading", "user: " + USER);
    browser.click("#wasteful a[href$='" + holder + "']");
    browser.awaitText("h1", "holder");
  }

  @Test
  void everyPageFitsAPhone() throws IOException, InterruptedException {
    List<String> pages = new ArrayList<>(List.of("/", "/nowhere", WebPaths.NODES, WebPaths.QUEUES));
    pages.add(WebPaths.APPLICATIONS + "?queue=root.default");
    pages.add(WebPaths.USAGE + "?by=name&user=" + USER);
    pages.add(WebPaths.node(cluster.nodeId(1)));
    pages.add(WebPaths.application(holder));
    pages.add(WebPaths.application(WAITERS.get(4)));
    for (String tab :
        List.of("", "/job", "/attempts", "/failures", "/counters", "/configuration", "/logs")) {
      pages.add(WebPaths.application(job) + tab);
    }
    browser.setViewport(PHONE_WIDTH, 740);
    try {
      for (String page : pages) {
        open(page);
        assertThat(browser.driver.executeScript("return innerWidth")).isEqualTo((long) PHONE_WIDTH);

        assertThat((List<?>) browser.driver.executeScript(OFF_SCREEN)).as(page).isEmpty();
      }
    } finally {
      browser.setViewport(1360, 900);
    }
  }

  @Test
  void aNodeThatSickensAndDiesIsDescribedAndNothingIsForgottenInARestart() throws IOException {
    Path problem = workspace.write(workspace.newPath("problem"), "");
    Path script = workspace.write(workspace.newPath("health"), "#!/bin/sh\ncat " + problem + "\n");
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwxr-xr-x"));
    int index =
        cluster.addNode(
            Map.of(
                "yarn.nodemanager.health-checker.script.path",
                script.toString(),
                "yarn.nodemanager.health-checker.interval-ms",
                "500"));
    NodeId node = cluster.nodeId(index);

    workspace.write(problem, "ERROR The fan has stopped.\n");
    open("/");
    browser.awaitText("#map", "unhealthy", "The fan has stopped.");
    open(WebPaths.NODES + "?q=healthy");
    Browser.eventually(() -> assertThat(rows()).hasSize(2).doesNotContain("node-" + node));

    workspace.weft("rmadmin", "-drainNode", node).succeeded();
    cluster.node(index).kill();
    open(WebPaths.node(node));
    browser.awaitText(".heading .state", "silent");
    browser.awaitText(".callout", "has been silent for", "connection", "drained");

    open(WebPaths.application(job));
    String cpuTime = browser.awaitText(".figure:last-child strong", "s");
    String heldFor = "#containers tbody tr:first-child td:last-child";
    long heldMs = System.currentTimeMillis() - client.report(holder).getLaunchedAtMs();

    cluster.crashAndRestartResourceManager();
    signIn();
    browser.awaitText(".figures", "2 of 3 take work", "1 silent");
    browser.awaitText("#map", node + " silent", "has not registered since");
    assertThat(fetch("/metrics")).contains("weft_rm_nodes_in_trouble{trouble=\"silent\"} 1.0");
    open(WebPaths.application(job));
    assertThat(browser.awaitText(".figure:last-child strong", "s")).isEqualTo(cpuTime);
    open(WebPaths.application(holder));
    assertThat(seconds(browser.awaitText(heldFor, ""))).isGreaterThanOrEqualTo(heldMs / 1000);
    // The other tests need it back.
    Patience.await().until(() -> client.report(holder).getBacklog().getContainers() == 1);
  }

  private static ApplicationId run(String name, String... options) {
    List<String> command = new ArrayList<>(List.of("run", "--detach", "--name", name));
    command.addAll(List.of(options));
    command.addAll(List.of("--", "sleep", "3600"));
    return workspace.weft(command.toArray()).succeeded().application();
  }

  private static void signIn() {
    String link = browser.signIn(workspace);
    site = link.substring(0, link.indexOf("/#"));
  }

  private static void open(String path) {
    browser.driver.get(site + path);
    browser.awaitText(".user", USER);
  }

  private static String fetch(String path) {
    return String.valueOf(
        browser.driver.executeScript(
            """
            return import("/assets/session.js")
                .then((session) => session.call(arguments[0]))
                .then((reply) => reply.text());
            """,
            path));
  }

  private static void assertFinds(String text, ApplicationId id) {
    open(WebPaths.APPLICATIONS);
    browser.driver.findElement(By.id("q")).sendKeys(text);
    Browser.eventually(
        () -> {
          assertThat(browser.driver.executeScript("return new URL(location).searchParams.get('q')"))
              .isEqualTo(text);
          assertThat(rows()).containsExactly(id.toString());
        });
  }

  private static List<String> rows() {
    List<WebElement> rows = browser.driver.findElements(By.cssSelector("tbody tr"));
    return rows.stream().map(row -> row.getDomAttribute("id")).toList();
  }

  private static String outline(String area) {
    return browser.driver.findElement(By.cssSelector(".chart ." + area)).getDomAttribute("d");
  }

  /** Reads "12.5 s", "3 min" or "3 min 20 s". */
  private static long seconds(String duration) {
    Matcher part = Pattern.compile("(\\d+)[.\\d]* (min|s)").matcher(duration);
    return part.results()
        .mapToLong(each -> Long.parseLong(each.group(1)) * (each.group(2).equals("s") ? 1 : 60))
        .sum();
  }
}
