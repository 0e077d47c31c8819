package io.weft.rm.web.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.weft.common.ids.ApplicationId;
import io.weft.rm.web.rest.RestServer.Client;
import io.weft.rm.web.rest.RestServer.Reply;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.xml.sax.InputSource;

/** The paths are those of Hadoop 3.5.0's replies. */
class XmlRestTest {
  private static RestServer server;
  private static Client ada;
  private static ApplicationId application;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    server = new RestServer(folder, Map.of());
    ada = server.as("ada");
    application =
        ApplicationId.parse(
            ada.submit("'application-name': '</name>&\\u001b\\r\\ud83e\\uddf5]]>',"));
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "/info | /clusterInfo/haState | ACTIVE",
        "/metrics | /clusterMetrics/totalMB | 0",
        "/userinfo | /clusterUserInfo/requestedUser | ada",
        "/nodes | count(/nodes[not(*)]) | 1",
        "/scheduler | /scheduler/schedulerInfo/@*[name()='xsi:type'] | capacityScheduler",
        "/scheduler | //queues/queue[2]/queues/queue/@* | capacitySchedulerLeafQueueInfo",
        "/scheduler | count(/scheduler/schedulerInfo/queues/queue) + count(//type) | 2",
        "/appstatistics?states=NEW | /appStatInfo/statItem/type | *",
        "/apps?deSelects=timeouts | /apps/app[1][not(timeouts)]/user | ada",
        "/apps/APP | /app/resourceSecondsMap/entry[2]/key | vcores",
        "/apps/APP/state | /appstate/state | ACCEPTED",
        "/apps/APP/queue | /appqueue/queue | root.default",
        "/apps/APP/priority | /applicationpriority/priority | 0",
        "/apps/APP/timeouts | /timeouts/timeout/type | LIFETIME",
        "/apps/APP/timeouts/LIFETIME | /timeout/expiryTime | UNLIMITED",
        "/apps/APP/appattempts | /appAttempts/appAttempt/id | 1",
        "/apps/APP/appattempts/ATTEMPT | /appAttempt/rpcPort | -1",
        "/apps/APP/appattempts/ATTEMPT/containers | count(/containers) | 1",
        "/apps/application_1_0001 | /RemoteException/exception | NotFoundException"
      })
  void eachReplyHasYarnsElements(String path, String xpath, String value) {
    String filled =
        path.replace("APP", application.toString())
            .replace("ATTEMPT", application.attempt(1).toString());

    assertThat(at(xpath, xml("GET", filled, ""))).isEqualTo(value);
  }

  @Test
  void aUsersTextStaysTextButForWhatXmlCannotHold() {
    assertThat(at("/app/name", xml("GET", "/apps/" + application, "")))
        .isEqualTo("</name>&\ufffd\r" + Character.toString(0x1F9F5) + "]]>");
  }

  @Test
  void anApplicationIsSubmittedMovedAndKilledInXml() {
    String id = at("/NewApplication/application-id", xml("POST", "/apps/new-application", ""));
    String members =
        """
        <application-name>a &amp; <![CDATA[<b>]]></application-name>
        <application-tags><tag>one</tag><tag>two</tag><tag>three</tag></application-tags>
        <tags/>
        <log-aggregation-context>
        </log-aggregation-context>
        """;

    assertThat(xml("POST", "/apps", submission(id, members)).status()).isEqualTo(202);

    String app = "/apps/" + id;
    JsonNode report = ada.get(app).json().get("app");
    assertThat(report.get("name").asText()).isEqualTo("a & <b>");
    assertThat(report.get("applicationTags").asText()).contains("one", "two", "three");
    assertThat(
            at(
                "/appqueue/queue",
                xml("PUT", app + "/queue", "<appqueue><queue>etl</queue></appqueue>")))
        .isEqualTo("root.team.etl");
    String expiry =
        "<timeout><type>LIFETIME</type><expiryTime>2199-01-01T00:00:00.000+0000</expiryTime></timeout>";
    assertThat(at("/timeout/remainingTimeInSeconds > 0", xml("PUT", app + "/timeout", expiry)))
        .isEqualTo("true");
    assertThat(
            at(
                "/appstate/state",
                xml("PUT", app + "/state", "<appstate><state>KILLED</state></appstate>")))
        .isEqualTo("KILLED");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "<queue>a</queue><queue>b</queue> | must be text",
        "<priority>high</priority> | must be a whole number",
        "<queue> | cannot be read as XML",
        "<log-aggregation-context><log-include-pattern>*.log</log-include-pattern></log-aggregation-context> | not a Java regular expression"
      })
  void aBadSubmissionIsRefusedByName(String members, String cause) {
    assertRefused(submission(ada.newId(), members), cause);
  }

  @Test
  void aBodyCanNeitherNameAFileNorNestWithoutEnd(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("name"), "private");

    assertRefused(
        "<!DOCTYPE a [<!ENTITY name SYSTEM '%s'>]>".formatted(file.toUri())
            + submission(ada.newId(), "<application-name>&name;</application-name>"),
        "DOCTYPE");
    assertRefused("<a>".repeat(50_000) + "</a>".repeat(50_000), "depth");
    assertRefused("", "cannot be read as XML");
  }

  private static void assertRefused(String submission, String cause) {
    Reply reply = xml("POST", "/apps", submission);
    assertThat(reply.status()).as(reply.body()).isEqualTo(400);
    assertThat(at("/RemoteException/message", reply)).contains(cause);
  }

  private static String submission(String id, String members) {
    return """
        <application-submission-context>
          <application-id>%s</application-id>%s
          <resource><memory>512</memory><vCores>1</vCores></resource>
          <am-container-spec><environment/><commands><command>true</command></commands></am-container-spec>
        </application-submission-context>
        """
        .formatted(id, members);
  }

  private static Reply xml(String method, String path, String body) {
    return ada.send(method, path, body, "application/xml");
  }

  private static String at(String xpath, Reply reply) {
    assertThat(reply.headers().firstValue("Content-Type"))
        .contains("application/xml;charset=utf-8");
    try {
      return XPathFactory.newDefaultInstance()
          .newXPath()
          .evaluate(xpath, new InputSource(new StringReader(reply.body())));
    } catch (XPathExpressionException e) {
      throw new AssertionError(reply.body(), e);
    }
  }
}
