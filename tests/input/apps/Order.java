import java.awt.FlowLayout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.swing.JButton;
import javax.swing.JCheckBox;
import javax.swing.JComboBox;
import javax.swing.JDialog;
import javax.swing.JFrame;
import javax.swing.SwingUtilities;

/** A Swing window whose dialog writes down what is chosen in it. */
public class Order {
    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(Order::show);
    }

    static void show() {
        JFrame frame = new JFrame("Order");
        JDialog dialog = new JDialog(frame, "Options");
        JCheckBox wrap = new JCheckBox("Wrap");
        wrap.addActionListener(event -> write("wrap", wrap.isSelected()));
        JComboBox<String> size = new JComboBox<>(new String[] {"Small", "Medium", "Large"});
        size.addActionListener(event -> write("size", size.getSelectedItem()));
        dialog.setLayout(new FlowLayout());
        dialog.add(wrap);
        dialog.add(size);
        dialog.setBounds(700, 500, 300, 200);

        JButton options = new JButton("Options");
        options.addActionListener(event -> dialog.setVisible(true));
        frame.add(options);
        frame.setBounds(400, 300, 300, 200);
        frame.setVisible(true);
    }

    static void write(String file, Object value) {
        try {
            Files.writeString(Path.of(file), value.toString());
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
