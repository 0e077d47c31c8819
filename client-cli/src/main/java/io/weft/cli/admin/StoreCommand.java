package io.weft.cli.admin;

import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.SettingOptions;
import io.weft.cli.output.JsonOption;
import io.weft.common.cluster.WeftHome;
import io.weft.common.text.PlainText;
import io.weft.rm.StoreAdministration;
import io.weft.rm.store.StoreBackup;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "store",
    description = "Back up the ResourceManager's state, or restore it. Needs the root secret.")
public final class StoreCommand {
  record CopyJson(String file, long records, List<String> corrupt) {
    CopyJson(StoreBackup.Summary copied, Path file) {
      this(file.toString(), copied.records(), copied.corrupt());
    }
  }

  @Command(name = "export", description = "Copy the store to a file. The cluster may be running.")
  void export(
      @Mixin SettingOptions overrides,
      @Mixin JsonOption format,
      @Parameters(paramLabel = "FILE") Path file) {
    StoreBackup.Summary copied =
        new StoreAdministration(overrides.settings(), WeftHome.current()).export(file);
    copied
        .corrupt()
        .forEach(
            path -> FailureHandler.say(PlainText.oneLine(path) + " is corrupt, and left out."));
    format.print(
        () -> "Exported " + count(copied) + " to " + file + ".", () -> new CopyJson(copied, file));
  }

  @Command(name = "restore", description = "Fill an empty store from an export.")
  void restore(
      @Mixin SettingOptions overrides,
      @Mixin JsonOption format,
      @Parameters(paramLabel = "FILE") Path file) {
    StoreAdministration backups = new StoreAdministration(overrides.settings(), WeftHome.current());
    StoreBackup.Summary copied = backups.restore(file);
    if (!backups.knowsRevocations()) {
      FailureHandler.say(
          "Neither this host nor the cluster's folder has a copy of the revocations. Unless"
              + " a ResourceManager's host has kept its"
              + " WEFT_HOME, repeat those that were made after the export.");
    }
    format.print(
        () -> "Restored " + count(copied) + " from " + file + ".",
        () -> new CopyJson(copied, file));
  }

  private static String count(StoreBackup.Summary copied) {
    return copied.records() == 1 ? "1 record" : copied.records() + " records";
  }
}
