package io.weft.nm.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.testing.Prerequisites;
import io.weft.nm.system.SystemPrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Docker's registry, on loopback. */
public final class ImageRegistry implements AutoCloseable {
  private static final String CREDENTIALS = "ann:open-sesame";

  /** As in Docker's config.json. */
  public static final String LOGIN =
      Base64.getEncoder().encodeToString(CREDENTIALS.getBytes(UTF_8));

  private static final Pattern LISTENING = Pattern.compile("listening on (127.0.0.1:\\d+)");

  private final Process process;
  private final String address;

  public ImageRegistry(Path folder, boolean needsLogin) throws IOException {
    Prerequisites.require(
        Checks.succeeds("sh", "-c", "command -v docker-registry"), "docker-registry");
    Files.createDirectories(folder);
    Sources.run(
        folder,
        "perl -e 'print q{ann:}, crypt(q{open-sesame}, q{$2b$04$abcdefghijklmnopqrstuu})' >users");
    Path settings =
        Files.writeString(
            folder.resolve("settings.yml"),
            "version: 0.1\nhttp: {addr: '127.0.0.1:0'}\nstorage: {filesystem: {rootdirectory: data}}\n"
                + (needsLogin ? "auth: {htpasswd: {realm: test, path: users}}\n" : ""));
    Path log = folder.resolve("log");
    process =
        new ProcessBuilder("docker-registry", "serve", settings.toString())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    address =
        Rig.await().until(() -> LISTENING.matcher(Files.readString(log)), Matcher::find).group(1);
  }

  /** As the operator lists it. */
  public String url() {
    return "http://" + address;
  }

  public String address() {
    return address;
  }

  /** Returns the reference by which to pull it. */
  public String push(String source, String name) throws IOException {
    String reference = address + "/" + name;
    SystemPrograms.output(
        "skopeo",
        "--insecure-policy",
        "copy",
        "--format=v2s2",
        "--dest-tls-verify=false",
        "--dest-creds=" + CREDENTIALS,
        source,
        "docker://" + reference);
    return reference;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
