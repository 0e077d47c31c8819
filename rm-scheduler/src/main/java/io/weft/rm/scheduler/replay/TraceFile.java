package io.weft.rm.scheduler.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.weft.common.errors.WeftException;
import io.weft.common.text.PlainText;
import io.weft.proto.TraceHeader;
import io.weft.proto.TracedApplication;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** A trace as lines of JSON: a header, then an application a line. See docs/reference/traces.md. */
public final class TraceFile {
  private static final String FORMAT = "weft-trace";
  private static final int VERSION = 1;
  private static final String BYTE_ORDER_MARK = "\uFEFF";
  private static final String NO_HEADER =
      "a trace must begin with a line such as {\"format\":\"%s\",\"version\":%d,\"nodes\":[...]}"
          .formatted(FORMAT, VERSION);

  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private TraceFile() {}

  /** A name that ends in .gz is compressed. */
  public static void write(WorkloadTrace trace, Path file) throws IOException {
    try (OutputStream plain = Files.newOutputStream(file);
        Writer lines =
            new OutputStreamWriter(
                isCompressed(file) ? new GZIPOutputStream(plain) : plain, UTF_8)) {
      ObjectNode header = JSON.createObjectNode().put("format", FORMAT).put("version", VERSION);
      lines.write(header.setAll(TraceJson.HEADER.write(trace.header())) + "\n");
      for (TracedApplication application : trace.applications()) {
        lines.write(TraceJson.APPLICATION.write(application) + "\n");
      }
    }
  }

  /** Refuses a mistake by naming its line and its field. */
  public static WorkloadTrace read(Path file) throws IOException {
    TraceHeader header = null;
    List<TracedApplication> applications = new ArrayList<>();
    int number = 0;
    try (InputStream plain = Files.newInputStream(file);
        BufferedReader lines =
            new BufferedReader(
                new InputStreamReader(
                    isCompressed(file) ? new GZIPInputStream(plain) : plain, UTF_8.newDecoder()))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        number++;
        String text = line.startsWith(BYTE_ORDER_MARK) ? line.substring(1) : line;
        if (text.isBlank()) {
          continue;
        }
        if (header == null) {
          header = headerIn(text);
        } else {
          applications.add(applicationIn(JSON.readTree(text), number));
        }
      }
    } catch (CharacterCodingException e) {
      throw WeftException.invalidRequest(
          file + " is not text in UTF-8. The name of a compressed trace must end in .gz.");
    } catch (EOFException e) {
      throw WeftException.invalidRequest(file + " is cut short. Copy or export it again.");
    } catch (JsonProcessingException e) {
      throw refusal(file, number, "this is not one JSON object: " + e.getOriginalMessage());
    } catch (WeftException e) {
      throw refusal(file, number, e.getMessage());
    }
    if (header == null) {
      throw refusal(file, 1, NO_HEADER);
    }
    return new WorkloadTrace(header, applications);
  }

  private static TraceHeader headerIn(String line) {
    JsonNode json;
    try {
      json = JSON.readTree(line);
    } catch (JsonProcessingException e) {
      throw WeftException.invalidRequest(NO_HEADER);
    }
    if (!json.path("format").asText().equals(FORMAT) || !json.path("version").isInt()) {
      throw WeftException.invalidRequest(NO_HEADER);
    }
    if (json.path("version").asInt() != VERSION) {
      throw WeftException.invalidRequest(
          "the trace has version %s, and this weft reads version %d. Use the weft that wrote it"
              .formatted(json.path("version"), VERSION));
    }
    TraceHeader header =
        TraceJson.HEADER.read(((ObjectNode) json).remove(List.of("format", "version")), "");
    TraceRules.check(header);
    return header;
  }

  private static TracedApplication applicationIn(JsonNode json, int line) {
    TracedApplication application = TraceJson.APPLICATION.read(json, "");
    TraceRules.check(application);
    return application.getId().isEmpty()
        ? application.toBuilder().setId("line " + line).build()
        : application;
  }

  private static boolean isCompressed(Path file) {
    return file.toString().endsWith(".gz");
  }

  private static WeftException refusal(Path file, int line, String problem) {
    return WeftException.invalidRequest(
        "%s, line %d: %s.".formatted(file, line, PlainText.oneLine(problem)));
  }
}
