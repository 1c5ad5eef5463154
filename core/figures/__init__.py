"""From a result to a Plotly figure or a piece of HTML."""
