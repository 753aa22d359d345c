"""The prompt formats. `table` names them all, and `answers` reads what any model writes."""
