import java.awt.GridLayout;
import java.util.stream.IntStream;
import javax.swing.JComboBox;
import javax.swing.JDialog;
import javax.swing.JFrame;
import javax.swing.SwingUtilities;

/** A dialog of drop-downs, whose title tells the index that was chosen last. */
public class Booking {
    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(() -> {
            JFrame owner = new JFrame("Harbour");
            JDialog dialog = new JDialog(owner, "Booking");
            dialog.setLayout(new GridLayout(0, 1));
            String[] crates = IntStream.range(0, 60).mapToObj(number -> "Crate " + number).toArray(String[]::new);
            for (String[] names : new String[][] {{"None", "Quay 1", "Quay 1", "Quay 2"}, {"Bari", "Cork"}, crates}) {
                JComboBox<String> box = new JComboBox<>(names);
                box.setEditable(names.length == 2);
                box.addActionListener(event -> dialog.setTitle("Booking " + box.getSelectedIndex()));
                dialog.add(box);
            }
            owner.setBounds(50, 50, 300, 200);
            owner.setVisible(true);
            dialog.setBounds(400, 300, 300, 140);
            dialog.setVisible(true);
        });
    }
}
