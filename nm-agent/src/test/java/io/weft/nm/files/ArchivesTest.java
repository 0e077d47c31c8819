package io.weft.nm.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.config.Settings;
import io.weft.nm.rig.Sources;
import io.weft.proto.FileTask;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchivesTest {
  private static final String LISTING =
      "find . -type f -printf '%p %s %Ts\\n' -o -printf '%p %y %l\\n' | sort";

  @TempDir private Path folder;

  @BeforeEach
  void makeATree() throws IOException {
    Sources.run(
        folder,
        """
        mkdir -p tree/lib tree/empty; cd tree; seq 3000 >lib/a; echo b >BZh; ln lib/a hard
        ln -s lib lib64; ln -P lib64 twin; touch -d 2020-02-02 lib/a BZh
        """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tar -czf ../a.tar .",
        "tar -cf ../a.tar BZh lib",
        "tar --format=v7 -cf ../a.tar .",
        "tar --format=pax -cf ../a.tar .",
        "tar -cf ../a.tar -T /dev/null",
        "tar -czf ../a.tar .; head -c 5000 /dev/zero >>../a.tar",
        "tar -cf ../whole .; (head -c 700 ../whole | gzip; tail -c +701 ../whole | gzip) >../a.tar",
        "tar -cPf ../a.tar \"$PWD/lib\"",
        "tar -cf ../a.tar BZh lib/a hard lib/a",
        "tar --no-recursion -cf ../a.tar lib lib64 lib64/a",
        "tar -cf ../a.tar lib64; rm lib64; cp -p BZh lib64; tar -rf ../a.tar lib64",
        "truncate -s 1M holes; tar -cSf ../a.tar holes"
      })
  void aTarArchiveUnpacksAsTarUnpacksIt(String making) throws IOException {
    Sources.run(folder.resolve("tree"), making);
    String expected = Sources.run(folder, "mkdir x; cd x; tar -xf ../a.tar 2>../log; " + LISTING);

    assertThat(Sources.run(unpack("a.tar"), LISTING)).isEqualTo(expected);
  }

  @Test
  void aTarArchiveNeedNotBeCompressedAsItsNameSays() throws IOException {
    Sources.run(folder, "tar -C tree -cf plain.tgz .");

    assertThat(unpack("plain.tgz").resolve("BZh")).hasContent("b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ": >a.tar",
        "echo 'Not found' >a.tar",
        "echo 'Not found' | gzip >a.tar",
        "tar -C tree -cf - BZh hard | head -c 1100 >a.tar",
        "tar -C tree -czf - . | head -c -4 >a.tar"
      })
  void whatIsNotAWholeTarArchiveIsRefused(String making) throws IOException {
    Sources.run(folder, making);

    assertThatThrownBy(() -> unpack("a.tar")).hasMessageContaining("not a tar archive");
  }

  @ParameterizedTest
  @ValueSource(strings = {"IBM437", "UTF-8"})
  void aZipKeepsItsLinksTimesAndNamesInEitherCharacterSet(String charset) throws IOException {
    try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(folder.resolve("a.zip"))) {
      zip.setEncoding(Charset.forName(charset).name());
      zip.setUseLanguageEncodingFlag(false);
      add(zip, "docs/Menü", 0100644, "soup");
      add(zip, "/link", 0120777, "docs/Menü");
    }

    Path tree = unpack("a.zip");

    assertThat(tree.resolve("link")).isSymbolicLink().hasContent("soup");
    assertThat(Files.getLastModifiedTime(tree.resolve("docs/Menü")).toMillis())
        .isEqualTo(1_600_000_000_000L);
  }

  @Test
  void nothingIsWrittenThroughAZipsLinkToAnotherFolder() throws IOException {
    try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(folder.resolve("a.zip"))) {
      add(zip, "near", 0120777, "far");
      add(zip, "far", 0120777, "../tree/empty");
      add(zip, "near/file", 0100644, "text");
    }

    assertThatThrownBy(() -> unpack("a.zip")).hasMessageContaining("'near/file' leads outside");
    assertThat(folder.resolve("tree/empty")).isEmptyDirectory();
  }

  @Test
  void aDamagedZipIsRefused() throws IOException {
    try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(folder.resolve("a.zip"))) {
      zip.setMethod(ZipArchiveOutputStream.STORED);
      add(zip, "menu", 0100644, "soup");
    }
    String bytes = Files.readString(folder.resolve("a.zip"), ISO_8859_1);
    Files.writeString(folder.resolve("a.zip"), bytes.replace("soup", "soap"), ISO_8859_1);
    Files.writeString(folder.resolve("b.zip"), bytes.substring(0, 50), ISO_8859_1);

    assertThatThrownBy(() -> unpack("a.zip")).hasMessageContaining("'menu' is damaged");
    assertThatThrownBy(() -> unpack("b.zip")).hasMessageContaining("not a zip archive");
  }

  private static void add(ZipArchiveOutputStream zip, String name, int mode, String content)
      throws IOException {
    ZipArchiveEntry entry = new ZipArchiveEntry(name);
    entry.setUnixMode(mode);
    entry.setTime(1_600_000_000_000L);
    zip.putArchiveEntry(entry);
    zip.write(content.getBytes(UTF_8));
    zip.closeArchiveEntry();
  }

  private Path unpack(String name) throws IOException {
    Path target = folder.resolve(name + "-unpacked");
    ResourceFetcher.fetch(
        FileTask.Fetch.newBuilder()
            .setResource(Sources.archive(folder.resolve(name)))
            .setTarget(target.toString())
            .build(),
        new StorageClients(Settings.of(Map.of())),
        "ann",
        FetchedTree.Limits.NONE);
    return target;
  }
}
