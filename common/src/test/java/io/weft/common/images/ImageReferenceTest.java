package io.weft.common.images;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ImageReferenceTest {
  private static final String DIGEST = "@sha256:" + "a".repeat(64);

  @Test
  void referencesAreCompletedAsDockerCompletesThem() {
    Map.of(
            "python",
            "docker.io/library/python:latest",
            "python:3",
            "docker.io/library/python:3",
            "docker://pytorch/pytorch:2.5-cuda",
            "docker.io/pytorch/pytorch:2.5-cuda",
            "index.docker.io/python",
            "docker.io/library/python:latest",
            "localhost/a",
            "localhost/a:latest",
            "hub:5000/a/b:1" + DIGEST,
            "hub:5000/a/b" + DIGEST,
            "oci:/my images/a",
            "oci:/my images/a",
            "oci:/images:v1",
            "oci:/images:v1",
            "oci:/images" + DIGEST,
            "oci:/images" + DIGEST)
        .forEach((written, full) -> assertThat(ImageReference.parse(written)).hasToString(full));
  }

  @Test
  void whatCouldPassForAnOptionOrAnotherPlaceIsRefused() {
    for (String text :
        List.of(
            "", "--debug", "Python", "a b", "ghcr.io/a/../b", "dir:/etc", "oci:a", "a@sha256:1")) {
      assertThatThrownBy(() -> ImageReference.parse(text))
          .hasMessageContaining("not name an image");
    }
    for (String mount : List.of("", "/a:b", "/a:/b:wr", "a", "/a:/", "/a:/x/../proc/sys")) {
      assertThatThrownBy(() -> MountParser.parse(mount, false)).hasMessageContaining("The mount");
    }
  }

  @Test
  void aLoginGoesOnlyToItsOwnRegistry() throws IOException {
    assertThat(loginFor("python")).contains("hub");
    assertThat(loginFor("ghcr.io/team/a")).contains("team");
    assertThat(loginFor("ghcr.io/teams/a")).contains("all");
    assertThat(loginFor("ghcr.io.example.com/a")).isEmpty();
    assertThat(loginFor("ghcr.io:444/a")).isEmpty();
  }

  private static Optional<String> loginFor(String image) throws IOException {
    String file =
        """
        {"auths": {"https://index.docker.io/v1/": {"auth": "hub"},
                   "ghcr.io": {"auth": "all"}, "ghcr.io/team": {"auth": "team"}}}
        """;
    return RegistryLogins.find(
        new ByteArrayInputStream(file.getBytes(UTF_8)), ImageReference.parse(image));
  }
}
