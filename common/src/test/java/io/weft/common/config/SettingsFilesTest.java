package io.weft.common.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.errors.WeftException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFilesTest {
  private static final Key<Integer> SLOTS = Key.count("test.slots", 1, 1, "");
  private static final Key<Boolean> STRICT = Key.flag("test.strict", false, "");
  private static final Key<List<String>> NAMES = Key.list("test.names", "", "");

  @TempDir private Path folder;

  @Test
  void aFileAsAnEditorSavedItReadsLikeACleanOne() throws IOException {
    String xml =
        site(property(" test.slots\r\n", "\r\n  8 ") + "\r\n" + property("test.strict", "TRUE"));
    Files.writeString(folder.resolve("yarn-site.xml"), "\uFEFF" + xml);
    Files.writeString(folder.resolve("other.xml"), xml, UTF_16);

    for (Settings settings :
        new Settings[] {
          SettingsFiles.readFolder(folder), SettingsFiles.readFile(folder.resolve("other.xml"))
        }) {
      assertThat(settings.get(SLOTS)).isEqualTo(8);
      assertThat(settings.get(STRICT)).isTrue();
      assertThat(settings.entries()).containsOnlyKeys("test.slots", "test.strict");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"\u00A0", "\u200B", "\uFEFF", "\u202A", "\r"})
  void anInvisibleCharacterIsDroppedAroundAValueAndShownInsideIt(String unseen) {
    Settings settings =
        Settings.of(
            Map.of(
                unseen + "test.slots", unseen + "8" + unseen, "test.names", "a," + unseen + "b"));

    assertThat(settings.get(SLOTS)).isEqualTo(8);
    assertThat(settings.get(NAMES)).containsExactly("a", "b");
    assertThatThrownBy(() -> Settings.of(Map.of("test.names", "a" + unseen + "b")).get(NAMES))
        .hasMessageContaining("'a<U+%04X>b'", (int) unseen.charAt(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/a /b", "/a;/b", "/a\n/b", "/c,/a; /b"})
  void aListWithAnotherSeparatorIsRefused(String list) {
    assertThatThrownBy(() -> Settings.of(Map.of("test.names", list)).get(NAMES))
        .hasMessageContainingAll("test.names", "commas");
    assertThatThrownBy(() -> Key.parseFolders(list)).hasMessageContaining("commas");
  }

  @Test
  void aFolderMayHaveSpacesAndColons() {
    assertThat(Key.parseFolders("/my disk/a:b,\n file:///c,"))
        .containsExactly("/my disk/a:b", "file:///c");
    assertThatThrownBy(() -> Key.parseFolders("/a:/b")).hasMessageContaining("commas");
  }

  @Test
  void variablesReachAcrossFilesAndIntoHadoopsDefaults() throws IOException {
    Files.writeString(
        folder.resolve("core-site.xml"), site(property("test.base", "${hadoop.tmp.dir}/a")));
    Files.writeString(
        folder.resolve("yarn-site.xml"), site(property("test.folder", "${test.base}/b")));

    assertThat(SettingsFiles.readFolder(folder).entries().get("test.folder").value())
        .isEqualTo("/tmp/hadoop-" + System.getProperty("user.name") + "/a/b");
  }

  @Test
  void aBadValueIsNamedWithItsFileAndTheCommandLineOverridesIt() throws IOException {
    Files.writeString(folder.resolve("yarn-site.xml"), site(property("test.slots", "8g")));
    Settings settings = SettingsFiles.readFolder(folder);

    assertThatThrownBy(() -> settings.get(SLOTS))
        .hasMessageContainingAll("test.slots", "8g", "yarn-site.xml", "whole number");
    assertThat(settings.with(Map.of("test.slots", "2")).get(SLOTS)).isEqualTo(2);
  }

  @Test
  void brokenXmlIsNamedWithItsLine() throws IOException {
    Files.writeString(
        folder.resolve("yarn-site.xml"), "<configuration>\n<property>\n</configuration>");

    assertThatThrownBy(() -> SettingsFiles.readFolder(folder))
        .isInstanceOf(WeftException.class)
        .hasMessageContainingAll("yarn-site.xml", "[3,");
  }

  private static String site(String properties) {
    return "<?xml version=\"1.0\"?>\r\n<configuration>" + properties + "</configuration>";
  }

  private static String property(String name, String value) {
    return "<property><name>" + name + "</name><value>" + value + "</value></property>";
  }
}
