"""What every task needs, whatever its apps."""
