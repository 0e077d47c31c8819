package io.weft.shell.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.Damage;
import io.weft.common.testing.Fuzzer;
import io.weft.proto.shell.JournalEntry;
import io.weft.proto.shell.JournalHeader;
import io.weft.sdk.journal.JournalFormat;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShellJournalFuzzTest {
  @Test
  void anyJournalIsReplayedOrClearlyRefused(@TempDir Path folder) throws Exception {
    Fuzzer.survives(Journals.class, 500, folder);
  }

  static final class Journals implements Fuzzer.Target {
    private static final JournalEntry ENTRY =
        JournalEntry.newBuilder().setGranted(JournalEntry.Granted.newBuilder().setAtMs(1)).build();

    @Override
    public boolean accepts(Damage damage) throws IOException {
      Path folder = Files.createTempDirectory("journals");
      Files.write(
          folder.resolve("master-1.journal"), damage.bytes(format1(JournalHeader.newBuilder())));
      Files.write(
          folder.resolve("master-2.journal"),
          damage.bytes(journal(JournalHeader.newBuilder().putInherited(1, 1))));
      try {
        new JournalFiles(new JournalFolder.Local(folder), 3).open(entry -> {});
        return true;
      } catch (IOException refusal) {
        assertThat(refusal).hasMessageFindingMatch("lost entries|newer weft|none is run again");
        return false;
      }
    }

    private static byte[] journal(JournalHeader.Builder header) throws IOException {
      ByteArrayOutputStream file = new ByteArrayOutputStream();
      DataOutputStream out = new DataOutputStream(file);
      out.write(StoredJournal.PREFIX);
      JournalFormat.writeHeader(out);
      JournalFormat.writeRecord(out, header.setFormat(2).build());
      JournalFormat.writeRecord(out, ENTRY);
      return file.toByteArray();
    }

    private static byte[] format1(JournalHeader.Builder header) throws IOException {
      ByteArrayOutputStream file = new ByteArrayOutputStream();
      header.setFormat(1).build().writeDelimitedTo(file);
      ENTRY.writeDelimitedTo(file);
      ENTRY.writeDelimitedTo(file);
      return file.toByteArray();
    }
  }
}
