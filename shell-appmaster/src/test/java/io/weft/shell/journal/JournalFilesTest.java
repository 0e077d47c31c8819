package io.weft.shell.journal;

import static io.weft.proto.shell.JournalEntry.KindCase.ENDED;
import static io.weft.proto.shell.JournalEntry.KindCase.GRANTED;
import static io.weft.proto.shell.JournalEntry.KindCase.LAUNCHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.weft.common.testing.StoredFormats;
import io.weft.proto.Grant;
import io.weft.proto.shell.JournalEntry;
import io.weft.proto.shell.JournalHeader;
import io.weft.sdk.journal.JournalFormat;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalFilesTest {
  @TempDir Path folder;

  private final List<Long> replayed = new ArrayList<>();

  @Test
  void whatAReplacedMasterWritesLaterDoesNotCount() throws IOException {
    MemberJournal first = open(1);
    first.append(entry(1)).join();
    MemberJournal third = open(3);
    first.append(entry(2)).join();
    third.append(entry(3)).join();

    open(4);

    assertThat(replayed).containsExactly(1L, 3L);
  }

  @Test
  void anEntryThatIsCutShortEndsItsFile() throws IOException {
    MemberJournal first = open(1);
    first.append(entry(1)).join();
    first.append(entry(2)).join();
    Path file = folder.resolve("master-1.journal");
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(whole, whole.length - 1));

    open(2);

    assertThat(replayed).containsExactly(1L);
  }

  @Test
  void aJournalThatIsNewerOrHasLostEntriesIsRefused() throws IOException {
    open(1).append(entry(1)).join();
    open(2).append(entry(2)).join();

    Files.delete(folder.resolve("master-1.journal"));
    assertThatThrownBy(() -> open(3)).hasMessageContaining("has lost entries");

    try (DataOutputStream out =
        new DataOutputStream(Files.newOutputStream(folder.resolve("master-3.journal")))) {
      out.write(StoredJournal.PREFIX);
      JournalFormat.writeHeader(out);
      JournalFormat.writeRecord(out, JournalHeader.newBuilder().setFormat(3).build());
    }
    assertThatThrownBy(() -> open(4)).hasMessageContaining("newer weft");
  }

  @Test
  void noDamagedByteMakesAnEntryVanishUnnoticed() throws IOException {
    MemberJournal first = open(1);
    first.append(entry(1)).join();
    first.append(entry(2)).join();
    Path file = folder.resolve("master-1.journal");
    byte[] whole = Files.readAllBytes(file);

    for (int position = 0; position < whole.length; position++) {
      for (int value : new int[] {0, 1, 0x77, 0xff, whole[position] + 1}) {
        byte[] damaged = whole.clone();
        damaged[position] = (byte) value;
        Files.write(file, damaged);
        try {
          open(2).append(entry(3)).join();
          assertThat(replayed).as("with %d at %d", value, position).containsExactly(1L, 2L);
          Files.delete(folder.resolve("master-2.journal"));
        } catch (IOException refusal) {
          assertThat(refusal).hasMessageContainingAll("master-1.journal", "none is run again");
        }
      }
    }
  }

  /** In each, one member of two has run, and the other is running. */
  @ParameterizedTest
  @ValueSource(strings = {"run-journal-1", "run-journal-2"})
  void aStoredJournalOpensAndIsCarriedOn(String format) throws IOException {
    StoredFormats.copy(format, folder);
    open(2).append(entry(1)).join();

    List<JournalEntry.KindCase> kinds = new ArrayList<>();
    new JournalFiles(new JournalFolder.Local(folder), 3)
        .open(each -> kinds.add(each.getKindCase()));

    assertThat(kinds).containsExactly(GRANTED, LAUNCHED, ENDED, GRANTED, LAUNCHED, GRANTED);
  }

  /** Its one member was killed for memory at 512 MiB, and then at its limit of 1024. */
  @Test
  void aStoredJournalHasTheSizesOfAMemberThatHasGrown() throws IOException {
    StoredFormats.copy("grown-members-2", folder);

    List<JournalEntry> entries = new ArrayList<>();
    new JournalFiles(new JournalFolder.Local(folder), 2).open(entries::add);

    assertThat(entries)
        .filteredOn(JournalEntry::hasGranted)
        .map(entry -> entry.getGranted().getGrant())
        .extracting(Grant::getRequestId, grant -> grant.getResources().getMemoryMb())
        .containsExactly(tuple(0L, 512L), tuple(-1024L, 1024L));
    assertThat(entries)
        .filteredOn(JournalEntry::hasEnded)
        .map(JournalEntry::getEnded)
        .extracting(JournalEntry.Ended::getNextMemoryMb, it -> it.getMemoryAdvice().isEmpty())
        .containsExactly(tuple(1024L, true), tuple(0L, false));
  }

  @Test
  void aZeroedLengthInFormat1IsNoEnd() throws IOException {
    Path file = StoredFormats.copy("run-journal-1", folder).resolve("master-1.journal");
    byte[] bytes = Files.readAllBytes(file);
    bytes[3] = 0;
    Files.write(file, bytes);

    assertThatThrownBy(() -> open(2)).hasMessageContaining("damaged");
  }

  private MemberJournal open(int attempt) throws IOException {
    replayed.clear();
    JournalFiles journal = new JournalFiles(new JournalFolder.Local(folder), attempt);
    journal.open(entry -> replayed.add(entry.getGranted().getAtMs()));
    return journal;
  }

  private static JournalEntry entry(long mark) {
    return JournalEntry.newBuilder()
        .setGranted(JournalEntry.Granted.newBuilder().setAtMs(mark))
        .build();
  }
}
