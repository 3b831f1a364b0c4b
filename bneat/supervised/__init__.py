"""What any learning method is given and hands back, and how its rows are split and scored."""
