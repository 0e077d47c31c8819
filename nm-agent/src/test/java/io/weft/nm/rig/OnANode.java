package io.weft.nm.rig;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a rig of its own, on which it starts a node with the settings that it needs. */
public abstract class OnANode {
  protected Rig rig;

  @BeforeEach
  void setUpRig() throws IOException {
    rig = new Rig();
  }

  @AfterEach
  void closeRig() throws IOException {
    rig.close();
  }

  protected Path file(String name) {
    return rig.folder().resolve(name);
  }

  /** Starts a node, and gives an application to run on it. */
  protected TestApplication start(Map<String, String> settings) {
    rig.startNode(settings);
    return rig.application();
  }

  protected TestApplication start() {
    return start(Map.of());
  }
}
