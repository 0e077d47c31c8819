package io.weft.nm.rig;

import io.weft.common.testing.Prerequisites;
import io.weft.nm.system.SystemPrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder of small images, made of this machine's own programs. */
public record TestImages(Path folder) {
  /** With the libraries that these and Java need, and with Debian's links in its root. */
  private static final String BASE =
      """
      mkdir -p tree/usr/bin tree/usr/lib tree/usr/lib64 tree/etc tree/opt/tools
      for name in bin lib lib64; do ln -s usr/$name tree/$name; done
      for name in %s; do cp -L /usr/bin/$name tree/usr/bin; done
      ldd tree/usr/bin/* %s/lib/libzip.so %2$s/lib/server/libjvm.so 2>/dev/null |
        grep -o '\\s/[^ ]* (' | tr -d ' \t(' | grep -v '^%2$s' | sort -u |
        while read -r file; do install -D "$file" "tree$file"; done
      for name in dl.so.2 pthread.so.0 rt.so.1; do cp -L --parents /usr/lib/*-linux-gnu/lib$name tree; done
      echo base >tree/etc/image
      echo 'root:x:0:0::/root:/bin/sh' >tree/etc/passwd
      printf '#!/bin/sh\\necho "$GREETING from the image"\\n' >tree/opt/tools/greet
      chmod 700 tree/opt/tools/greet
      tar -C tree -cf layer.tar .
      umoci init --layout layout
      umoci new --image layout:base
      umoci raw add-layer --image layout:base layer.tar
      umoci config --image layout:base --config.entrypoint /bin/false \\
        --config.env GREETING=hello --config.env PATH=/opt/tools:/usr/bin
      rm -r tree layer.tar
      chmod -R a+rX .
      """;

  private static final String PROGRAMS =
      "bash cat chmod env grep id ln ls mkdir mv readlink sh sleep stat tail touch";

  /** It has the image "base". Skips the test if the tools are missing. */
  public static TestImages createIn(Path folder) throws IOException {
    Prerequisites.require(
        Checks.succeeds("sh", "-c", "command -v skopeo && command -v umoci"), "skopeo and umoci");
    String built = System.getProperty("weft.test.images");
    if (built != null) {
      SystemPrograms.output("cp", "-a", built, folder.toString());
      return new TestImages(folder);
    }
    Path java = Path.of(System.getProperty("java.home")).toRealPath();
    Sources.run(Files.createDirectories(folder), BASE.formatted(PROGRAMS, java));
    return new TestImages(folder);
  }

  /** Builds them ahead for an emulated machine, which names the folder in weft.test.images. */
  public static void main(String[] arguments) throws IOException {
    createIn(Path.of(arguments[0]));
  }

  public Path layout() {
    return folder.resolve("layout");
  }

  public String reference(String tag) {
    return "oci:" + layout() + ":" + tag;
  }

  /** The base with a further layer, whose files the script makes. The tag may be taken. */
  public String derive(String tag, String script) throws IOException {
    Sources.run(
        folder,
        "mkdir tree; (cd tree; %s); tar -C tree -cf layer.tar .; rm -r tree".formatted(script));
    return derive(tag, folder.resolve("layer.tar"));
  }

  public String derive(String tag, Path layer) throws IOException {
    Sources.run(
        folder,
        "umoci raw add-layer --image layout:base --tag %s %s; chmod -R a+rX layout"
            .formatted(tag, layer));
    return reference(tag);
  }

  public void setVariable(String tag, String variable) throws IOException {
    Sources.run(
        folder,
        "umoci config --image layout:%s --config.env '%s'; chmod -R a+rX layout"
            .formatted(tag, variable));
  }
}
