package io.weft.nm.images;

import static io.weft.nm.rig.TestApplication.shell;

import io.weft.common.images.MountParser;
import io.weft.common.testing.Prerequisites;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.SharedClasses;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestImages;
import io.weft.proto.Image;
import io.weft.proto.LaunchSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tests whose containers run in images, under an account that is not root. */
@ExtendWith(SharedClasses.class)
abstract class WithImages extends OnANode {
  /** Every Debian has this account, also where no other can be made. */
  static final String USER = UnixAccount.OWN.isRoot() ? "daemon" : UnixAccount.OWN.name();

  TestImages images;

  static Map<String, String> withRuntimes(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put(ImageKeys.RUNTIMES.name(), System.getProperty("weft.test.runtimes", "crun,runc"));
    return all;
  }

  @Override
  protected TestApplication start(Map<String, String> settings) {
    try {
      images = TestImages.createIn(file("images"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    rig.startNode(withRuntimes(settings));
    var support = rig.resourceManager().registration().getImages();
    Prerequisites.require(support.getAvailable(), "images, which are " + support.getDetail());
    return rig.application(USER);
  }

  static LaunchSpec.Builder in(String reference, String script, String... mounts) {
    Image.Builder image = Image.newBuilder().setReference(reference);
    List.of(mounts).forEach(mount -> image.addMounts(MountParser.parse(mount, false)));
    return shell(script).setImage(image);
  }

  /** The owner of each image in the node's cache. */
  List<String> cached() throws IOException {
    List<String> owners = new ArrayList<>();
    for (Path copy : rig.localFiles("cache")) {
      if (Files.exists(copy.resolve("resource/rootfs"))) {
        owners.add(Files.getOwner(copy).getName());
      }
    }
    return owners;
  }
}
